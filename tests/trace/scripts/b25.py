import numpy as np
from sklearn.neighbors import NearestCentroid

rng = np.random.default_rng(47)
condition = np.tile([0, 1], 30)
voxels = rng.normal(size=(60, 40)) + 0.3 * condition[:, None]
fold = np.arange(60) // 20


def decode(labels):
    acc = 0.0
    for k in range(3):
        nc = NearestCentroid().fit(voxels[fold != k], labels[fold != k])
        acc += np.mean(nc.predict(voxels[fold == k]) == labels[fold == k]) / 3
    return acc


observed = decode(condition)
null = np.array([decode(rng.permutation(condition)) for _ in range(19)])
print(f"accuracy {observed:.2f}, p = {(1 + np.sum(null >= observed)) / 20:.2f}")
print(f"largest chance accuracy {null.max():.2f}")
