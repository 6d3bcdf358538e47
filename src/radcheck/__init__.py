"""Validation and teaching harness for clinical and radiomics prediction studies.

Nothing is imported here, so that the command line and the pytest plugin start quickly.
"""
