from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi
from lifelines.utils import concordance_index
from sklearn.model_selection import train_test_split

rossi = load_rossi()
train_df, test_df = train_test_split(
    rossi, test_size=0.25, random_state=6, stratify=rossi["arrest"]
)
print("events:", train_df["arrest"].sum(), test_df["arrest"].sum())

cox = CoxPHFitter()
cox.fit(rossi, duration_col="week", event_col="arrest")

hazard = cox.predict_log_partial_hazard(test_df)
print("test c-index", concordance_index(test_df["week"], -hazard, test_df["arrest"]))
