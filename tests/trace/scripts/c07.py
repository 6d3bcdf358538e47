import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

fair = sm.datasets.fair.load_pandas().data.sample(700, random_state=0)
fair["any"] = (fair.pop("affairs") > 0).astype(int)
fair["occupation"] = pd.Categorical(fair.occupation.astype(int), categories=range(1, 7))
fair = pd.get_dummies(fair, columns=["occupation"], drop_first=True, dtype=float)
fair.drop(columns=["occupation_husb"], inplace=True)
fair["married_at"] = fair.age - fair.yrs_married
print(pd.crosstab(fair.rate_marriage, fair["any"], normalize="index").round(2))
print("chi2 p", stats.chi2_contingency(pd.crosstab(fair.religious, fair["any"]))[1])

X_tr, X_te, y_tr, y_te = train_test_split(fair.drop(columns="any"), fair["any"], random_state=5)
models = {
    "prior": DummyClassifier(),
    "logit": make_pipeline(StandardScaler(), LogisticRegression()),
    "forest": RandomForestClassifier(20, max_depth=4, n_jobs=2, random_state=5),
}
probs, rows = {}, []
for name, m in models.items():
    probs[name] = m.fit(X_tr, y_tr).predict_proba(X_te)[:, 1]
    rows.append((name, "auc", roc_auc_score(y_te, probs[name])))
    rows.append((name, "logloss", log_loss(y_te, probs[name])))
print(
    pd.DataFrame(rows, columns=["model", "metric", "v"]).pivot(
        index="model", columns="metric", values="v"
    )
)

d = (probs["logit"] - y_te.values) ** 2 - (probs["forest"] - y_te.values) ** 2
draws = np.random.default_rng(5).choice(d, (500, len(d))).mean(axis=1)
print("Brier difference", d.mean(), np.percentile(draws, [2.5, 97.5]))
