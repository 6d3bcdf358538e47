"""Five kinds of classifier from scikit-learn, each with its preprocessing inside it."""

from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from radcheck.reference.preprocessing import Preprocessor

# scikit-learn 1.10 replaces C with its reciprocal, alpha.
_PENALTY, _POWER = ("alpha", 1) if "alpha" in LogisticRegression().get_params() else ("C", -1)
RIDGE_GRID = {_PENALTY: (np.geomspace(1e4, 1, 9) ** _POWER).tolist()}


def logistic(penalty: float = 1e-12) -> Any:
    """Minimises the summed log loss plus `penalty`·‖β‖²/2.

    By default it is unpenalised in effect, and converged. scikit-learn's own default is neither.
    """
    strength = {_PENALTY: penalty**_POWER}
    return LogisticRegression(solver="newton-cholesky", tol=1e-10, max_iter=200, **strength)


def standard_models(seed: int = 0) -> dict[str, Any]:
    """Logistic, ridge-penalised, nearest-neighbour, forest and kernel models for `compare_models`.

    The ridge and the kernel's probabilities are tuned within each training part.
    """
    inner = StratifiedKFold(3, shuffle=True, random_state=seed)
    models = {
        "logistic": logistic(),
        "ridge": GridSearchCV(logistic(), RIDGE_GRID, scoring="neg_log_loss", cv=inner),
        "knn11": KNeighborsClassifier(11),
        "forest": RandomForestClassifier(200, random_state=seed),
        "svm": CalibratedClassifierCV(SVC(), cv=inner, ensemble=False),
    }
    return {name: make_pipeline(Preprocessor(), model) for name, model in models.items()}
