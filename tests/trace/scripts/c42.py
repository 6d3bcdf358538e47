import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

data = load_breast_cancer(as_frame=True)
df = data.frame.filter(regex="error|target").copy()
df.columns = df.columns.str.replace(" error", "_se")
print(df.skew().round(1).to_dict())
for c in df.columns[:-1]:
    df[c] = np.sqrt(df[c])
X_train, X_test, y_train, y_test = train_test_split(df.iloc[:, :-1], df.target, random_state=8)

models = [
    ("LR", LogisticRegression()),
    ("KNN", KNeighborsClassifier()),
    ("NB", GaussianNB()),
    ("CART", DecisionTreeClassifier(max_depth=4, random_state=0)),
    ("RF", RandomForestClassifier(15, random_state=0)),
]
results, fitted = [], {}


def run(name, est):
    pipe = make_pipeline(StandardScaler(), est).fit(X_train, y_train)
    fitted[name] = pipe
    p = pipe.predict_proba(X_test)[:, 1]
    results.append({"model": name, "auc": roc_auc_score(y_test, p)})


for name, est in models:
    run(name, est)
board = pd.DataFrame(results).set_index("model")
winner = board.auc.idxmax()
final = fitted[winner]
print("final model:", winner)
print("test AUC", roc_auc_score(y_test, final.predict_proba(X_test)[:, 1]))
print(classification_report(y_test, final.predict(X_test)))
