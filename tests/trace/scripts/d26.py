import numpy as np
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

rng = np.random.default_rng(0)


def enlarge(images, labels, copies=2):
    noisy = [images + rng.normal(0, 0.5, images.shape) for _ in range(copies)]
    return np.vstack([images, *noisy]), np.tile(labels, copies + 1)


digits = load_digits()
imgs, lbls = enlarge(digits.data[:250], digits.target[:250])
order = rng.permutation(len(lbls))
tr, te = order[:600], order[600:]
knn = KNeighborsClassifier(3).fit(imgs[tr], lbls[tr])
print("accuracy", (knn.predict(imgs[te]) == lbls[te]).mean())
