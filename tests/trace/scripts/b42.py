import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

rng = np.random.default_rng(32)
P = 30
rider_scan1 = rng.normal(size=(32, P))
rider_scan2 = rider_scan1 + rng.normal(size=(32, P)) * np.linspace(0.1, 1.5, P)
study = rng.normal(size=(130, P))
relapse = (study[:, 0] - study[:, 2] + rng.normal(size=130) > 0).astype(int)

rho = np.array([spearmanr(rider_scan1[:, j], rider_scan2[:, j])[0] for j in range(P)])
study = study[:, rho > 0.8]

pipe = make_pipeline(RobustScaler(), LogisticRegression())
print(
    study.shape[1], "features, AUC", cross_val_score(pipe, study, relapse, scoring="roc_auc").mean()
)
