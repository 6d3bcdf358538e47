import numpy as np
from scipy.stats import ttest_ind


def out_of_fold_scores(X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Screen by t statistic and score by diagonal LDA, all from the training rows."""
    scores = np.empty(len(y))
    for fold in np.unique(folds):
        test = folds == fold
        train, labels = X[~test], y[~test]
        t = np.nan_to_num(ttest_ind(train[labels == 1], train[labels == 0]).statistic)
        keep = np.argsort(-abs(t))[:10]
        z = (X[test][:, keep] - train[:, keep].mean(axis=0)) / train[:, keep].std(axis=0)
        scores[test] = z @ t[keep]
    return scores
