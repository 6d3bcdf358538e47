import statsmodels.api as sm
from sklearn.datasets import load_diabetes
from statsmodels.tools.eval_measures import rmse

df = load_diabetes(as_frame=True).frame
keep = df.drop(columns="target").corrwith(df["target"]).abs().nlargest(4).index.tolist()
df = df.sample(frac=1, random_state=5)
first, second = df.iloc[:300], df.iloc[300:]
ols = sm.OLS(first["target"], sm.add_constant(first[keep])).fit()
print(keep)
print("RMSE =", rmse(second["target"], ols.predict(sm.add_constant(second[keep]))))
