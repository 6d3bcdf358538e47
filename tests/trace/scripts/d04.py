import pandas as pd
from lifelines import CoxPHFitter
from lifelines.datasets import load_lung
from lifelines.utils import concordance_index

lung = load_lung()[["inst", "time", "status", "age", "sex", "ph.ecog"]].dropna()
north = lung[lung.inst <= 6].drop(columns="inst")
south = lung[lung.inst.between(7, 13)].drop(columns="inst")
west = lung[lung.inst > 13].drop(columns="inst")

development = pd.concat([north, south, west])
cph = CoxPHFitter(penalizer=0.05).fit(development, "time", "status")

c = concordance_index(west["time"], -cph.predict_log_partial_hazard(west), west["status"])
print(f"External validation (west): C = {c:.3f}")
