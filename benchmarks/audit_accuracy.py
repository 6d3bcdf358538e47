"""What the audit finds, misses and makes up: `python benchmarks/audit_accuracy.py`.

It reads the public tables and their model-labelled faults in place, from `../shared`.
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from timing import SHARED, row

from radcheck.audit import audit
from radcheck.records import read_table
from radcheck.simulate.faults import PLANTERS, clean_cohort, faulty_cohort

PUBLIC, KITS = SHARED / "data/public", SHARED / "data/kits19/kits.json"
RUNS = 200

# The rules that may report each kind of fault. The reader deals with the kinds left out.
COVERED_BY = {
    "text_sentinel": {"text-in-numeric", "missing-code", "structural-missingness"},
    "zero_as_missing": {"missing-code"},
    "numeric_sentinel": {"missing-code"},
    "spreadsheet_error": {"text-in-numeric"},
    "text_in_numeric": {"text-in-numeric"},
    "imputed_constant": {"imputed-constant"},
    "impossible_value": {"implausible-value"},
    "invalid_code": {"implausible-value"},
    "inconsistent_category": {"inconsistent-levels"},
    "constant_column": {"constant-column"},
    "degenerate_feature": {"constant-column"},
    "duplicate_column": {"duplicate-column"},
    "duplicate_column_name": {"duplicate-column"},
    "cross_field_conflict": {"contradiction"},
    "date_order": {"contradiction"},
    "stale_outcome": {"contradiction"},
    "stale_follow_up": {"contradiction"},
    "scaled_before_split": {"prescaled"},
    "missing_by_cohort": {"structural-missingness"},
    "empty_rows": {"complete-case-loss"},
    "duplicate_rows": {"duplicate-rows"},
    "duplicate_case": {"duplicate-rows"},
    "duplicate_id": {"repeated-subjects"},
    "repeated_subject": {"repeated-subjects"},
    "outcome_leak": {"outcome-proxy"},
    "outcome_in_id": {"identifier-predictor"},
    "index_column": {"identifier-predictor"},
    "negative_time": {"invalid-follow-up"},
    "event_without_time": {"invalid-follow-up"},
    "time_only_for_events": {"invalid-follow-up"},
    "event_after_last_contact": {"invalid-follow-up"},
}
SHIFT_PROXY_OR_MISSINGNESS = {
    *("distribution-shift", "site-confounding", "outcome-proxy", "split-overlap"),
    *("informative-missingness", "structural-missingness", "complete-case-loss"),
}


def our_name(column):
    """The labels name columns as pandas does."""
    position = column if isinstance(column, int) else column.removeprefix("Unnamed: ")
    if str(column).endswith(".1"):
        return f"{column.removesuffix('.1')} (2)"
    return f"column_{int(position) + 1}" if str(position).isdecimal() else column.strip()


def settings_of(entry):
    """The labelled roles. A TCGA patient table is joined to the follow-up table beside it."""
    roles = {
        role: [our_name(each) for each in name] if isinstance(name, list) else our_name(name)
        for role, name in entry["roles"].items()
        if role in ("id", "outcome", "time", "event", "site")
    }
    forms = PUBLIC / entry["path"].replace("clinical_patient_", "clinical_follow_up_v1.0_")
    if "clinical_patient_" in entry["path"]:
        roles["joins"] = [{"file": forms, "many": True}]
    return roles


def uses_of(entry):
    """The labelled roles; then with each time alone, and with the event as a label."""
    roles = settings_of(entry)
    yield roles
    if isinstance(roles.get("time"), list):
        yield from (roles | {"time": each} for each in roles["time"])
    if "event" in roles:
        yield {"id": roles.get("id"), "outcome": roles["event"]}


def is_reported(fault, findings):
    named = fault["column"] if isinstance(fault["column"], list) else [fault["column"]]
    wanted = {our_name(name) for name in named if name is not None}
    return any(
        each.rule in COVERED_BY[fault["kind"]] and (wanted <= set(each.columns) or not each.columns)
        for each in findings
    )


def recall(tables):
    """For each kind, whether each definite fault was found with the labelled roles, and at all."""
    found = defaultdict(list)
    for entry in tables:
        table = read_table(PUBLIC / entry["path"])
        runs = [audit(table, **roles).findings for roles in uses_of(entry)]
        for fault in entry["faults"]:
            if fault["certainty"] == "definite" and fault["kind"] in COVERED_BY:
                hits = [is_reported(fault, findings) for findings in runs]
                found[fault["kind"]].append((hits[0], any(hits), entry["path"], fault["column"]))
    return found


def false_alarms(frame, roles, runs):
    """The shares of random splits, and of label permutations, that raise a finding."""
    rng = np.random.default_rng(0)
    labels = [roles[role] for role in ("outcome", "time", "event") if role in roles]
    standing = audit(frame, **roles).findings
    # Gaps that the table really has are no alarm. Those that depend on the outcome would be.
    real = {each.rule for each in standing} & {"structural-missingness", "complete-case-loss"}
    splits = permutations = 0
    for _ in range(runs):
        test = rng.random(len(frame)) < 0.3
        found = audit(frame[~test], test=frame[test], **roles).rules_with_findings
        splits += bool(found & SHIFT_PROXY_OR_MISSINGNESS - {each.rule for each in standing})
        shuffled = frame.copy()
        shuffled[labels] = frame[labels].iloc[rng.permutation(len(frame))].set_axis(frame.index)
        found = audit(shuffled, **roles).rules_with_findings
        permutations += bool(found & SHIFT_PROXY_OR_MISSINGNESS - real)
    return splits / runs, permutations / runs


def twelve_faults(folder):
    """KiTS19's own faults and four planted in it, each with whether it was found."""
    frame = pd.json_normalize(json.loads(KITS.read_text()))
    roles = {"id": "case_id", "outcome": "malignant"}

    def reports(rule, column, data=frame, **settings):
        data.to_csv(folder / "data.csv", index=False)
        findings = audit(folder / "data.csv", **roles | settings).findings
        return any(each.rule == rule and column in each.columns for each in findings)

    thin, tenth = frame["voxel_spacing.z_spacing"] <= 1, frame.index % 10 == 3
    renamed = frame[145:].assign(case_id=frame["case_id"].str.replace("case_00", "KiTS-"))
    coded = frame.assign(operative_time=frame["operative_time"].fillna(-999))
    in_mm = frame.assign(radiographic_size=frame["radiographic_size"] * np.where(tenth, 10, 1))
    return {
        ">=90": reports("censored-value", "last_preop_egfr.value"),
        "text sentinels": reports("text-in-numeric", "hospitalization"),
        "structural missingness": reports("structural-missingness", "ischemia_time"),
        "children": reports("outside-population", "age_at_nephrectomy"),
        "confusable fields": reports("confusable-fields", "surgery_type"),
        "postoperative columns": reports("outcome-proxy", "pathology_t_stage"),
        "too few events": reports("few-events", "malignant"),
        "censored label": reports("censoring-ignored", "vital_status", outcome="vital_status"),
        "thick against thin": reports(
            "distribution-shift", "voxel_spacing.z_spacing", frame[~thin], test=frame[thin]
        ),
        "patients in both splits": reports("split-overlap", "case_id", frame[:150], test=renamed),
        "-999": reports("missing-code", "operative_time", coded),
        "sizes in mm": reports("mixed-units", "radiographic_size", in_mm),
    }


def planted(runs):
    missed = defaultdict(int)
    for rule in PLANTERS:
        for seed in range(runs):
            cohort, _ = faulty_cohort(rule, rng=seed)
            missed[rule] += rule not in audit(cohort.data, study=cohort.study).rules_with_findings
    return {rule: count for rule, count in missed.items() if count}


if __name__ == "__main__":
    tables = json.loads((PUBLIC / "truth.json").read_text())["tables"]
    with tempfile.TemporaryDirectory() as scratch:
        twelve = twelve_faults(Path(scratch))
    print(f"KiTS19: {sum(twelve.values())} of 12; missed", [k for k, v in twelve.items() if not v])

    found = recall(tables)
    for at, how in enumerate(["with the labelled roles", "under any use"]):
        share = np.mean([np.mean([each[at] for each in faults]) for faults in found.values()])
        print(
            f"\nRecall over {len(found)} kinds, {sum(map(len, found.values()))} faults, {how}: "
            f"{share:.1%}"
        )
        for kind, faults in found.items():
            for each in (each for each in faults if not each[at]):
                print(f"  missed {kind}: {each[2]}, {each[3]}")

    print()
    row("Table", "Errors", "Warnings", "Random splits", "Label permutations")
    cohort = clean_cohort(rng=0)
    frames = {"synthetic": (cohort.data, cohort.study)}
    frames |= {
        e["path"]: (pd.read_csv(PUBLIC / e["path"]), settings_of(e)) for e in tables if e["clean"]
    }
    frames["KiTS19"] = (read_table(KITS).to_frame(), {"id": "case_id", "outcome": "malignant"})
    lipo = read_table(PUBLIC / "radmlbench/Head-Neck-PET-CT.csv.gz").to_frame()
    frames["radiomics, 91 x 212"] = (lipo, {"id": "ID", "outcome": "Target"})
    for name, (frame, roles) in frames.items():
        severities = [each.severity for each in audit(frame, **roles).findings]
        rates = (f"{rate:.1%}" for rate in false_alarms(frame, roles, RUNS))
        row(name, severities.count("error"), severities.count("warning"), *rates)

    print(f"\nPlanted faults missed in {RUNS} cohorts a rule:", planted(RUNS))
