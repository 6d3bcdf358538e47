import copy

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler


class EarlyStopper:
    def __init__(self, patience):
        self.patience, self.best, self.wait, self.model = patience, np.inf, 0, None

    def step(self, loss, model):
        if loss < self.best:
            self.best, self.wait, self.model = loss, 0, copy.deepcopy(model)
        else:
            self.wait += 1
        return self.wait >= self.patience


def main():
    X, y = make_classification(700, 14, n_informative=6, random_state=90)
    X = X.astype("float32")
    order = np.random.default_rng(90).permutation(len(y))
    tr, va, te = np.split(order, [420, 560])
    scaler = StandardScaler().fit(X[tr])
    X = scaler.transform(X)

    net = MLPClassifier((16,), learning_rate_init=0.03, random_state=0)
    stopper = EarlyStopper(3)
    history = {"loss": [], "val_loss": []}
    for _ in range(20):
        net.partial_fit(X[tr], y[tr], classes=[0, 1])
        history["loss"].append(net.loss_)
        history["val_loss"].append(log_loss(y[va], net.predict_proba(X[va])))
        if stopper.step(history["val_loss"][-1], net):
            break
    print(pd.DataFrame(history).tail(4))
    acc = stopper.model.score(X[te], y[te])
    half = 1.96 * np.sqrt(acc * (1 - acc) / len(te))
    print(f"test accuracy {acc:.3f} +/- {half:.3f}")


if __name__ == "__main__":
    main()
