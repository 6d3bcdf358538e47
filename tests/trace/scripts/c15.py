from collections import Counter

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import shuffle

rng = np.random.default_rng(27)
t = np.linspace(0, 1, 48)
labels = rng.integers(0, 3, 210)
signals = np.array(
    [
        np.sin(2 * np.pi * (3 + k) * t + rng.uniform(0, 6)) * rng.uniform(0.5, 2)
        + rng.normal(0, 1.2, 48)
        for k in labels
    ]
)
print("class counts", Counter(labels.tolist()), "overall sd", signals.std())
signals -= signals.mean(axis=1, keepdims=True)
signals /= signals.std(axis=1, keepdims=True)


def augment(S, y, copies=2):
    xs, ys = [S], [y]
    for _ in range(copies):
        xs.append(np.roll(S, rng.integers(1, 6), axis=1) + rng.normal(0, 0.1, S.shape))
        ys.append(y)
    return np.vstack(xs), np.concatenate(ys)


def spectrum(S):
    return np.abs(np.fft.rfft(S, axis=1))[:, 1:10]


X_train, X_test, y_train, y_test = train_test_split(
    signals, labels, stratify=labels, random_state=0
)
X_train, y_train = augment(X_train, y_train)
X_train, y_train = shuffle(X_train, y_train, random_state=0)
model = make_pipeline(FunctionTransformer(spectrum), StandardScaler(), LogisticRegression())
model.fit(X_train, y_train)

views = [model.predict_proba(np.roll(X_test, s, axis=1)) for s in (0, 2, 4)]
pred = np.mean(views, axis=0).argmax(axis=1)
print(pd.DataFrame(classification_report(y_test, pred, output_dict=True)).T.round(2))
