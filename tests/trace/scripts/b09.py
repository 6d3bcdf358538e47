import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

rng = np.random.default_rng(58)
centre = np.repeat(["Leeds", "Lyon", "Graz"], 90)
toxicity = rng.binomial(1, 0.25, 270)
dvh = rng.normal(size=(270, 8)) + 0.5 * toxicity[:, None]
dvh[rng.random(dvh.shape) < 0.07] = np.nan

for site in np.unique(centre):
    out = centre == site
    filled = np.where(np.isnan(dvh), np.nanmedian(dvh[~out], axis=0), dvh)
    Xr, yr = SMOTE(random_state=0).fit_resample(filled[~out], toxicity[~out])
    gbm = XGBClassifier(n_estimators=12, max_depth=2, n_jobs=1).fit(Xr, yr)
    print(site, round(roc_auc_score(toxicity[out], gbm.predict_proba(filled[out])[:, 1]), 3))
