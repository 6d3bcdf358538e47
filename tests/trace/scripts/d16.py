from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

wine = load_wine()
pipe = Pipeline([("sc", StandardScaler()), ("svc", SVC())])
search = GridSearchCV(pipe, {"svc__C": [0.1, 1, 10], "svc__gamma": [0.01, 0.3]}, cv=3)
search.fit(wine.data, wine.target)
print(f"Expected accuracy on new wines: {search.best_score_:.1%}")
