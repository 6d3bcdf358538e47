"""From image and mask files to tables of features, with their provenance."""

from radcheck.radiomics.batch import Batch, extract_features
from radcheck.radiomics.extraction import measure_mask
from radcheck.radiomics.settings import Settings
from radcheck.reference.imaging import FixedCount, FixedWidth

__all__ = ["Batch", "FixedCount", "FixedWidth", "Settings", "extract_features", "measure_mask"]
