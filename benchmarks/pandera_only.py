"""The audit's peer: import Pandera, load a file, and validate it against a small schema."""

import json
import sys
from pathlib import Path

import pandas as pd
import pandera.pandas as pa

path = Path(sys.argv[1])
is_json = path.suffix == ".json"
frame = pd.json_normalize(json.loads(path.read_bytes())) if is_json else pd.read_csv(path)
pa.DataFrameSchema({name: pa.Column(nullable=True) for name in frame}).validate(frame)
