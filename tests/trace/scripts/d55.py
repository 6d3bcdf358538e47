import numpy as np
from sklearn.covariance import LedoitWolf
from sklearn.metrics import precision_recall_fscore_support


def batch(rng, n, fault_rate):
    faulty = rng.random(n) < fault_rate
    return rng.normal(size=(n, 6)) * np.where(faulty, 2.5, 1.0)[:, None], faulty


def main():
    rng = np.random.default_rng(90)
    reference, _ = batch(rng, 300, 0.0)
    incoming, faulty = batch(rng, 200, 0.15)
    cov = LedoitWolf().fit(reference)
    limit = np.quantile(cov.mahalanobis(reference), 0.98)
    alarm = cov.mahalanobis(incoming) > limit
    p, r, f, _ = precision_recall_fscore_support(faulty, alarm, average="binary")
    print(f"precision {p:.2f} recall {r:.2f} F1 {f:.2f}")


if __name__ == "__main__":
    main()
