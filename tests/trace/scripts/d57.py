import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.impute import KNNImputer
from sklearn.linear_model import BayesianRidge
from sklearn.model_selection import train_test_split

labs, progression = load_diabetes(return_X_y=True)
labs[np.random.default_rng(3).random(labs.shape) < 0.08] = np.nan
labs = KNNImputer(n_neighbors=4).fit_transform(labs)
a, b, ya, yb = train_test_split(labs, progression, random_state=3)
print("R2", BayesianRidge().fit(a, ya).score(b, yb))
