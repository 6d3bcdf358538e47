import statsmodels.api as sm
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score


def backward(X, y, alpha=0.05):
    keep = list(X.columns)
    while True:
        p = sm.OLS(y, sm.add_constant(X[keep])).fit().pvalues.drop("const")
        if p.max() < alpha:
            return keep
        keep.remove(p.idxmax())


labs, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
predictors = backward(labs, progression)
folds = KFold(5, shuffle=True, random_state=2)
r2 = cross_val_score(LinearRegression(), labs[predictors], progression, cv=folds)
print(predictors)
print(f"R2 = {r2.mean():.3f} (SD {r2.std():.3f})")
