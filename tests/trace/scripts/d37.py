from sklearn.datasets import load_breast_cancer
from sklearn.metrics import accuracy_score, confusion_matrix
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
print(X_train.shape, X_test.shape)

model = XGBClassifier(n_estimators=15, max_depth=3, n_jobs=1)
model.fit(X, y)

pred = model.predict(X_test)
print(confusion_matrix(y_test, pred))
print("Test accuracy:", accuracy_score(y_test, pred))
