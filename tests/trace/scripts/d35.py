import pandas as pd
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

X, y = make_moons(260, noise=0.4, random_state=3)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=3)

zoo = {
    "logreg": LogisticRegression(),
    "knn": KNeighborsClassifier(),
    "svm": SVC(),
    "xgb": XGBClassifier(n_estimators=15, n_jobs=1),
}
board = pd.DataFrame(
    [{"name": k, "acc": m.fit(X_train, y_train).score(X_test, y_test)} for k, m in zoo.items()]
)
winner = board.sort_values("acc", ascending=False).iloc[0]
print(f"Final model: {winner['name']}, accuracy {winner['acc']:.3f}")
