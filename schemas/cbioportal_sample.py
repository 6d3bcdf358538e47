"""cBioPortal's `data_clinical_sample.txt`, which has a row for each sample of a patient."""

import pandera.pandas as pa

from radcheck.checks import unique_key
from radcheck.checks.outcomes import cbioportal_id

schema = pa.DataFrameSchema(
    {"PATIENT_ID": cbioportal_id(), "SAMPLE_ID": cbioportal_id()},
    checks=[unique_key("SAMPLE_ID"), unique_key("PATIENT_ID", "SAMPLE_ID")],
    name="cbioportal-sample",
)
