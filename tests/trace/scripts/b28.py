from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

SEED = 2024
X, y = make_classification(350, 14, n_informative=5, flip_y=0.15, random_state=SEED)
x_tr, x_te, y_tr, y_te = train_test_split(X, y, test_size=0.25, random_state=SEED)

model = XGBClassifier(n_estimators=60, max_depth=3, early_stopping_rounds=5, n_jobs=1)
model.fit(x_tr, y_tr, eval_set=[(x_te, y_te)], verbose=False)

print("trees:", model.best_iteration + 1)
print("test logloss:", log_loss(y_te, model.predict_proba(x_te)))
