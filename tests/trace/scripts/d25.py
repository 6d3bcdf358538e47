import numpy as np
import statsmodels.formula.api as smf
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import confusion_matrix, roc_curve
from sklearn.model_selection import train_test_split

bc = load_breast_cancer(as_frame=True).frame.rename(columns=lambda c: c.replace(" ", "_"))
bc["malignant"] = 1 - bc["target"]
dev, val = train_test_split(bc, test_size=0.35, random_state=15)

logit = smf.logit("malignant ~ mean_texture + mean_smoothness", dev).fit(disp=False)
prob = logit.predict(val)
fpr, tpr, cuts = roc_curve(val.malignant, prob)
cut = cuts[np.argmax(tpr - fpr)]

tn, fp, fn, tp = confusion_matrix(val.malignant, prob >= cut).ravel()
print(f"Sensitivity {tp / (tp + fn):.2f}, specificity {tn / (tn + fp):.2f} at p >= {cut:.2f}")
