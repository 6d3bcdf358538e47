import pandas as pd
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import RobustScaler

X, y = load_wine(return_X_y=True)
scaler = RobustScaler()
runs = {}
for seed in range(8):
    a, b, ya, yb = train_test_split(X, y, stratify=y, random_state=seed)
    knn = KNeighborsClassifier().fit(scaler.fit_transform(a), ya)
    runs[seed] = knn.score(scaler.transform(b), yb)
print(pd.Series(runs, name="accuracy").agg(["mean", "std"]))
