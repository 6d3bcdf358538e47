import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.metrics import cohen_kappa_score
from sklearn.svm import SVC

X, y = make_classification(360, 6, weights=[0.85], random_state=48)
welds = pd.DataFrame(X, columns=list("abcdef")).assign(defect=y)
audit = welds.groupby("defect").sample(frac=0.3, random_state=48)
welds = welds.drop(audit.index)

extra = welds[welds.defect == 1].sample(150, replace=True, random_state=48)
extra[list("abcdef")] += np.random.default_rng(48).normal(0, 0.1, (150, 6))
welds = pd.concat([welds, extra])

svc = SVC().fit(welds.drop(columns="defect"), welds.defect)
print("kappa", cohen_kappa_score(audit.defect, svc.predict(audit.drop(columns="defect"))))
