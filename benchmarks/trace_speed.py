"""Time `radcheck trace` beside the same script run plainly."""

import sys
import tempfile
from pathlib import Path

from timing import RADCHECK, measure, process_seconds, row, table

ANALYSIS = """
import numpy as np, pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
rng = np.random.default_rng(0)
data = pd.DataFrame(rng.normal(size=(ROWS, 30))).add_prefix("x")
data["patient_id"], data["y"] = np.arange(ROWS) // 2, rng.integers(0, 2, ROWS)
data = data.fillna(data.median())
kept = data.corr()["y"].drop(["y", "patient_id"]).abs().nlargest(10).index
print(cross_val_score(LogisticRegression(), data[kept], data.y, scoring="roc_auc").mean())
"""
BOOTSTRAP = """
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
rng = np.random.default_rng(0)
X, y = rng.normal(size=(600, 8)), rng.integers(0, 2, 600)
risk = LogisticRegression().fit(X[:400], y[:400]).predict_proba(X[400:])[:, 1]
draws = rng.integers(0, 200, (1000, 200))
print(np.percentile([roc_auc_score(y[400:][each], risk[each]) for each in draws], [2.5, 97.5]))
"""
DESCENT = """
import numpy as np
rng = np.random.default_rng(0)
X, y, beta = rng.normal(size=(300, 8)), rng.normal(size=300), np.zeros(8)
train, outcome = X[:200], y[:200]
for step in range(20_000):
    beta -= 0.001 * train.T @ (train @ beta - outcome)
print(np.mean((X[200:] @ beta - y[200:]) ** 2))
"""
SCRIPTS = {
    **{
        f"Screen and validate, {n:,} rows": ANALYSIS.replace("ROWS", str(n))
        for n in (200, 10**5, 10**6)
    },
    "1,000 bootstrap scores": BOOTSTRAP,
    "3 million steps of plain Python first": "n = 0\nfor i in range(3_000_000):\n    n += i % 3"
    + BOOTSTRAP,
    "20,000 steps of descent, NumPy alone": DESCENT,
}


def main():
    table(
        "Script",
        "Plain (s)",
        "Traced, ratio",
        "With 5 reruns, ratio",
        "Memory, plain and traced (MB)",
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, code in SCRIPTS.items():
            (script := Path(folder, "script.py")).write_text(code)
            plain, traced = (sys.executable, script), (RADCHECK, "trace", script)
            own = process_seconds(*plain, repeats=2)
            ratio = process_seconds(*traced, repeats=2) / own
            again = (
                process_seconds(*traced, "--reruns", 5, repeats=1) / own
                if "200 " in name or "100,000" in name
                else ""
            )
            memory = (
                [measure(each, folder)[2] for each in (plain, traced)] if "rows" in name else ()
            )
            row(name, own, ratio, again, " and ".join(map(str, memory)))


if __name__ == "__main__":
    main()
