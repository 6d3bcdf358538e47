import numpy as np
import statsmodels.api as sm
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import confusion_matrix, roc_curve
from sklearn.model_selection import train_test_split

fna = load_breast_cancer(as_frame=True).frame
X = sm.add_constant(fna[["mean radius", "mean texture", "mean smoothness"]])
malignant = 1 - fna["target"]
Xd, Xv, yd, yv = train_test_split(X, malignant, test_size=0.35, random_state=10)

prob = sm.Logit(yd, Xd).fit(disp=0).predict(Xv)
fpr, tpr, cuts = roc_curve(yv, prob)
cut = cuts[np.argmax(tpr - fpr)]

tn, fp, fn, tp = confusion_matrix(yv, prob >= cut).ravel()
print(f"cut-off {cut:.2f}: sensitivity {tp / (tp + fn):.1%}, specificity {tn / (tn + fp):.1%}")
