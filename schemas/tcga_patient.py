"""Colorectal TCGA Biotab `clinical_patient` files: the fields for outcomes and staging."""

import pandera.pandas as pa

from radcheck.checks import measurement, unique_key
from radcheck.checks.outcomes import BIOTAB_SENTINELS, biotab_barcode, biotab_category, biotab_days

AT, AFTER = "at diagnosis", "after diagnosis"


def staged(prefix: str, stages: list[str], letters: str, *others: str) -> pa.Column:
    names = [f"{prefix}{stage}{letter}" for stage in stages for letter in ["", *letters]]
    return biotab_category(*names, *others, known=AT)


schema = pa.DataFrameSchema(
    {
        "bcr_patient_barcode": biotab_barcode(),
        "gender": biotab_category("FEMALE", "MALE", known=AT),
        "age_at_initial_pathologic_diagnosis": measurement(
            "years", 0, 120, sentinels=BIOTAB_SENTINELS, known=AT
        ),
        "ajcc_pathologic_tumor_stage": staged("Stage ", ["I", "II", "III", "IV"], "ABC", "Stage 0"),
        "ajcc_tumor_pathologic_pt": staged("T", ["1", "2", "3", "4"], "ab", "T0", "Tis", "TX"),
        "ajcc_nodes_pathologic_pn": staged("N", ["1", "2"], "abc", "N0", "NX"),
        "ajcc_metastasis_pathologic_pm": staged("M", ["1"], "abc", "M0", "MX"),
        "vital_status": biotab_category("Alive", "Dead", known=AFTER),
        "last_contact_days_to": biotab_days(),
        "death_days_to": biotab_days(),
    },
    checks=[unique_key("bcr_patient_barcode")],
    name="tcga-patient",
)
