import numpy as np
import statsmodels.api as sm
from sklearn.metrics import brier_score_loss
from sklearn.utils import resample


def interval(truth, prob, reps=40):
    draws = [brier_score_loss(*resample(truth, prob, random_state=b)) for b in range(reps)]
    return np.percentile(draws, [2.5, 97.5])


anes = sm.datasets.anes96.load_pandas().data.sample(frac=1, random_state=6)
X = sm.add_constant(anes[["selfLR", "age", "educ", "income"]]).to_numpy()
y = anes["vote"].to_numpy()
prob = sm.Logit(y[:650], X[:650]).fit(disp=0).predict(X[650:])
lo, hi = interval(y[650:], prob)
print(f"Brier {brier_score_loss(y[650:], prob):.3f} (95% CI {lo:.3f} to {hi:.3f})")
