"""A scikit-learn step that keeps the robust features."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from radcheck.errors import InputError
from radcheck.reference.arrays import Flags
from radcheck.reference.robustness.variability import THRESHOLD, some


class RobustFeatures(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the columns whose `cmv` in `ranking`, or else whose `iwv`, is at most `threshold`.

    `ranking` is a frame indexed by feature, as from `variation` or `Ranking.to_frame`, made on
    other patients. `keep` names columns to pass through, such as age. `y` is never read.
    """

    def __init__(
        self, ranking: pd.DataFrame, threshold: float = THRESHOLD, keep: tuple[str, ...] = ()
    ) -> None:
        self.ranking, self.threshold, self.keep = ranking, threshold, keep

    def fit(self, X: Any, y: Any = None) -> Self:
        if not hasattr(X, "columns"):
            raise InputError("Features are matched by name, so `X` must be a data frame.")
        validate_data(self, X, skip_check_array=True)
        ranking = self.ranking.set_index("feature") if "feature" in self.ranking else self.ranking
        scores, names = ranking["cmv" if "cmv" in ranking else "iwv"], pd.Index(X.columns)
        if len(strangers := names.difference([*scores.index, *self.keep])):
            raise InputError(
                f"The ranking lacks {some(strangers)}. Drop them, or name them in `keep`."
            )
        self.support_ = (scores.reindex(names) <= self.threshold).to_numpy() | names.isin(self.keep)
        if not self.support_.any():
            raise InputError(f"No feature is within the threshold of {self.threshold:g}.")
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.asarray(self.support_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
