from sklearn.datasets import load_diabetes
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from xgboost import XGBRegressor

X, y = load_diabetes(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=20)
reg = XGBRegressor(n_estimators=20, max_depth=2, n_jobs=1)
reg.fit(X_train, y_train, eval_set=[(X_test, y_test)], verbose=False)

for part, feats, truth in [("train", X_train, y_train), ("test", X_test, y_test)]:
    print(f"{part:>5} R2 {r2_score(truth, reg.predict(feats)):.3f}")
