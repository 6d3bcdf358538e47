"""Disease-free survival in TCGA colon and rectal cancer: does boosting beat stage alone?"""

from radcheck.studies.colorectal.analysis import reproduce

__all__ = ["reproduce"]
