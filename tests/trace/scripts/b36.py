import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.tree import DecisionTreeClassifier

bc = load_breast_cancer()
n = len(bc.target)
rs = np.random.RandomState(0)

accs = []
for rep in range(5):
    learn = rs.choice(n, 400, replace=False)
    check = rs.choice(n, 150, replace=False)
    tree = DecisionTreeClassifier(random_state=rep)
    tree.fit(bc.data[learn], bc.target[learn])
    accs.append(tree.score(bc.data[check], bc.target[check]))
print("Monte Carlo CV accuracy:", np.mean(accs))
