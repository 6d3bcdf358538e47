from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from lifelines.datasets import load_rossi
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import MinMaxScaler

df = load_rossi()
steps = [("mm", MinMaxScaler()), ("sm", SMOTE(random_state=1)), ("lr", LogisticRegression())]
cv = StratifiedKFold(4, shuffle=True, random_state=1)
s = cross_val_score(
    Pipeline(steps), df.drop(columns=["week", "arrest"]), df.arrest, cv=cv, scoring="roc_auc"
)
print(f"AUC {s.mean():.3f} (folds from {s.min():.3f} to {s.max():.3f})")
