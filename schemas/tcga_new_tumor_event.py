"""TCGA Biotab `nte` files, which have a row for each report of a new tumour event."""

import pandera.pandas as pa

from radcheck.checks.outcomes import biotab_barcode, biotab_days

schema = pa.DataFrameSchema(
    {"bcr_patient_barcode": biotab_barcode(), "new_tumor_event_dx_days_to": biotab_days()},
    name="tcga-new-tumor-event",
)
