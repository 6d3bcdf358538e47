import numpy as np
import statsmodels.api as sm
from scipy.special import expit
from sklearn.metrics import roc_auc_score

rng = np.random.default_rng(65)
# confusion, urea, respiratory rate, blood pressure, age over 65
curb = rng.binomial(1, [0.2, 0.35, 0.25, 0.15, 0.55], (600, 5))
died = rng.binomial(1, expit(-3 + 0.9 * curb.sum(axis=1)))
design = sm.add_constant(curb.astype(float))

dev = rng.random(600) < 0.7
glm = sm.GLM(died[dev], design[dev], family=sm.families.Binomial()).fit()
risk = glm.predict(design[~dev])
print("c-statistic", roc_auc_score(died[~dev], risk))
print("O/E", died[~dev].sum() / risk.sum())
