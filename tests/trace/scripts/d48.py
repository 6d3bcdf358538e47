import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import ttest_ind

rng = np.random.default_rng(71)
label = rng.permutation(np.repeat([0, 1], 40))
omics = rng.normal(size=(80, 400))
omics[:, :8] += 0.9 * label[:, None]

fold = np.arange(80) % 5
called = np.empty(80, dtype=int)
for k in range(5):
    seen = fold != k
    z = (omics - omics[seen].mean(0)) / omics[seen].std(0)
    p = ttest_ind(z[seen & (label == 0)], z[seen & (label == 1)]).pvalue
    z = z[:, np.argsort(p)[:10]]
    centroids = [z[seen & (label == c)].mean(0) for c in (0, 1)]
    called[~seen] = cdist(z[~seen], centroids).argmin(1)
print("nearest-centroid accuracy", np.mean(called == label))
