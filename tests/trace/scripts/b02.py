import xgboost as xgb
from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

X, y = make_classification(450, 12, n_informative=5, flip_y=0.1, random_state=31)
X_rest, X_out, y_rest, y_out = train_test_split(X, y, test_size=0.2, random_state=0)
X_train, X_test, y_train, y_test = train_test_split(X_rest, y_rest, test_size=0.25, random_state=0)

bst = xgb.train(
    {"objective": "binary:logistic", "max_depth": 3, "nthread": 1},
    xgb.DMatrix(X_train, y_train),
    50,
    evals=[(xgb.DMatrix(X_test, y_test), "eval")],
    early_stopping_rounds=5,
    verbose_eval=False,
)
scores = bst.predict(xgb.DMatrix(X_out), iteration_range=(0, bst.best_iteration + 1))
print("hold-out AUC", roc_auc_score(y_out, scores))
