import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier

digits = load_digits()
rng = np.random.default_rng(1)
idx = rng.permutation(len(digits.target))[:400]
imgs, labels = digits.images[idx] / 16.0, digits.target[idx]


def expand(batch, y):
    moved = [ndimage.shift(batch, (0, 0, dx), order=0) for dx in (-1, 1)]
    noisy = batch + rng.normal(0, 0.05, batch.shape)
    return np.concatenate([batch, noisy, *moved]), np.tile(y, 4)


big, big_y = expand(imgs[:300], labels[:300])
clf = RidgeClassifier().fit(big.reshape(-1, 64), big_y)
print("accuracy:", clf.score(imgs[300:].reshape(-1, 64), labels[300:]))
