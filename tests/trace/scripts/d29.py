import numpy as np
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

rng = np.random.default_rng(5)
subject = np.repeat(np.arange(30), 8)
voice = rng.normal(size=(30, 12))[subject] + rng.normal(0, 0.3, (240, 12))
parkinsons = (np.arange(30) % 2)[subject]

svm = make_pipeline(StandardScaler(), SVC())
guess = cross_val_predict(svm, voice, parkinsons, cv=KFold(5, shuffle=True, random_state=5))
print(len(np.unique(subject)), "subjects, MCC", matthews_corrcoef(parkinsons, guess))
