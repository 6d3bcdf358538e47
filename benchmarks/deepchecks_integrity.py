"""The audit's peer: deepchecks' data-integrity suite, run by the Python of its own environment."""

import json
import os
import sys
from pathlib import Path

os.environ["DISABLE_LATEST_VERSION_CHECK"] = "True"

import pandas as pd
from deepchecks.tabular import Dataset
from deepchecks.tabular.suites import data_integrity

path = Path(sys.argv[1])
is_json = path.suffix == ".json"
frame = pd.json_normalize(json.loads(path.read_bytes())) if is_json else pd.read_csv(path)
result = data_integrity().run(Dataset(frame, label="malignant", index_name="case_id"))
print(len(result.get_not_passed_checks()))
