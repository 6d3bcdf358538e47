import numpy as np
import pandas as pd


def effective_sample_size(sizes: np.ndarray, icc: float) -> float:
    m = np.asarray(sizes, float)
    return float(m.sum() / (1 + (m @ m / m.sum() - 1) * icc))


def grouped_folds(y: np.ndarray, patient: np.ndarray, k: int) -> np.ndarray:
    """Deal the patients out like cards, one class after the other."""
    order = pd.Series(y).groupby(patient).first().sort_values(kind="stable").index
    fold = {who: place % k for place, who in enumerate(order)}
    return np.array([fold[who] for who in patient])


def label_noise(auc: float, prevalence: float, sensitivity: float, specificity: float) -> float:
    tp, fn = prevalence * sensitivity, prevalence * (1 - sensitivity)
    tn, fp = (1 - prevalence) * specificity, (1 - prevalence) * (1 - specificity)
    u, v = tp / (tp + fp), tn / (tn + fn)
    return 0.5 + (auc - 0.5) * (u + v - 1)
