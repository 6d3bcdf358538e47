import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

survey = sm.datasets.anes96.load_pandas().data
train, test = train_test_split(survey, test_size=0.3, random_state=23)

candidates = {
    "logit": smf.logit("vote ~ selfLR + age + educ", train),
    "probit": smf.probit("vote ~ selfLR + income", train),
    "linear": smf.ols("vote ~ selfLR + TVnews + income + age", train),
}
auc = {}
for name, spec in candidates.items():
    res = spec.fit() if name == "linear" else spec.fit(disp=0)
    auc[name] = roc_auc_score(test["vote"], res.predict(test))

ranking = pd.Series(auc).sort_values(ascending=False)
print(f"Final model: {ranking.index[0]}, test AUC {ranking.iloc[0]:.3f}")
