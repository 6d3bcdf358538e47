"""The split and the two models. Every choice here was fixed before any score was seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from radcheck.extras import require
from radcheck.reference.arrays import Flags, Floats
from radcheck.reference.survival import cox, signed_times

# From the patient and the resected tumour. Treatment is left out: it is decided after the clock
# starts, and a patient must survive to receive it.
PREDICTORS = (
    *("age", "male", "rectal", "stage", "pT", "pN", "pM"),
    *("nodes_examined", "nodes_positive", "lymphovascular_invasion"),
)
TEST_SHARE = 0.3
# Shallow trees and a slow rate, as suits little more than a hundred events.
BOOSTING = {"objective": "survival:cox", "max_depth": 2, "eta": 0.05, "min_child_weight": 5}
ROUNDS = 100


def held_out(patients: pd.DataFrame, seed: int) -> Flags:
    """30% of the patients, in proportion by site and by event."""
    shuffle = np.random.default_rng(seed).permutation(len(patients))
    order = np.lexsort((shuffle, patients["event"], patients["rectal"]))
    is_test = np.empty(len(patients), dtype=bool)
    is_test[order] = np.diff(np.round(TEST_SHARE * np.arange(len(patients) + 1))) > 0
    return is_test


def boosted_risk(
    train: pd.DataFrame, test: pd.DataFrame, predictors: Sequence[str] = PREDICTORS
) -> tuple[Floats, dict[str, float]]:
    """Risk scores for `test`, and each predictor's share of the gain, largest first."""
    xgboost, names = require("xgboost"), list(predictors)
    labels = signed_times(train["time"], train["event"])
    training = xgboost.DMatrix(train[names].to_numpy(float), labels, feature_names=names)
    model = xgboost.train(BOOSTING | {"nthread": 1}, training, ROUNDS)
    gains = model.get_score(importance_type="total_gain")
    shares = {
        name: gains[name] / sum(gains.values()) for name in sorted(gains, key=gains.get)[::-1]
    }
    testing = xgboost.DMatrix(test[names].to_numpy(float), feature_names=names)
    return model.predict(testing, output_margin=True).astype(float), shares


def stage_risk(train: pd.DataFrame, test: pd.DataFrame) -> Floats:
    """A Cox model of stage alone, with unrecorded stage as a level of its own."""
    levels = sorted(set(train["stage"].fillna(5)))[1:]

    def indicators(patients: pd.DataFrame) -> pd.DataFrame:
        stage = patients["stage"].fillna(5)
        names = {
            level: "unrecorded stage" if level == 5 else f"stage {level:.0f}" for level in levels
        }
        return pd.DataFrame({name: stage == level for level, name in names.items()})

    return cox(train["time"], train["event"], indicators(train)).predict_risk(indicators(test))
