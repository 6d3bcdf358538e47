from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

pixels, digit = load_digits(return_X_y=True)
pool, study, answer = pixels[:900], pixels[900:], digit[900:]
encoder = make_pipeline(MaxAbsScaler(), PCA(20, random_state=0)).fit(pool)
codes = encoder.transform(study)
print("CV accuracy", cross_val_score(RidgeClassifier(), codes, answer, cv=4).mean())
