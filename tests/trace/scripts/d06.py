import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

X, y = make_classification(500, 12, n_informative=5, random_state=25)
X_tr, X_rest, y_tr, y_rest = train_test_split(X, y, test_size=0.4, random_state=25)
X_va, X_te, y_va, y_te = train_test_split(X_rest, y_rest, test_size=0.5, random_state=25)

best_depth, best_acc = None, 0
for depth in range(1, 8):
    acc = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X_tr, y_tr).score(X_va, y_va)
    if acc > best_acc:
        best_depth, best_acc = depth, acc

tree = DecisionTreeClassifier(max_depth=best_depth, random_state=0)
tree.fit(np.vstack([X_tr, X_va]), np.concatenate([y_tr, y_va]))
print("depth", best_depth, "test accuracy", tree.score(X_te, y_te))
