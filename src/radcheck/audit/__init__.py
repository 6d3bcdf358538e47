"""Find the pathologies in a study's data, with or without a schema."""

from radcheck.audit.run import audit

__all__ = ["audit"]
