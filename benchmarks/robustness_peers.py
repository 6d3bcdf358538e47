"""The lattice and the 400 fits, beside plain loops: `python benchmarks/robustness_peers.py`."""

import resource
import time

import numpy as np
import pandas as pd
import plain_lattice
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from timing import row, table

from radcheck.reference.imaging import lattice_features
from radcheck.reference.robustness import evaluate_classes
from radcheck.reference.robustness.fitting import Partitions
from radcheck.simulate.mammograms import Breast, expose


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    image = expose(Breast().tissue(rng, 3328)[:2560], 50, 29, 140, rng)
    table("Job", "radcheck (s)", "Plain loop (s)", "Lead")
    lattice, ours = timed(lambda: lattice_features(image, image > 0, 0.07, bins=32))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    windows = [image[r : r + lattice.side, c : c + lattice.side] for r, c in lattice.corners]
    _, theirs = timed(lambda: [plain_lattice.features(each, 32) for each in windows])
    row(f"341 features, {len(windows)} windows, at most {peak:.2f} GB", ours, theirs, theirs / ours)

    X, y = pd.DataFrame(rng.normal(size=(575, 108))), np.arange(575) % 5 == 0
    classes = dict(zip("ABCD", np.arange(108).reshape(4, 27).tolist(), strict=True))
    found, whole = timed(lambda: evaluate_classes(X, y, classes, matched_set=X.index // 5, rng=0))
    designs = [X[list(model)].to_numpy() for models in found.models for model in models]
    _, ours = timed(lambda: [Partitions(found.folds).mean_aucs(each, y) for each in designs])
    _, theirs = timed(
        lambda: [
            cross_val_score(LogisticRegression(), each, y, cv=PredefinedSplit(f), scoring="roc_auc")
            for each in designs
            for f in found.folds
        ]
    )
    row("400 cross-validated fits", ours, theirs, theirs / ours)
    row("The same, and again for each of 199 shuffles", whole, "", "")
