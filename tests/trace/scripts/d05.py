import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test

gen = np.random.default_rng(17)
markers = ["TP53", "KRAS", "EGFR", "BRAF", "STK11", "KEAP1"]
d = pd.DataFrame(gen.binomial(1, 0.35, (160, 6)), columns=markers)
d["months"] = gen.exponential(30 / np.exp(0.9 * d.TP53 + 0.7 * d.STK11))
d["died"] = (d.months < 40).astype(int)
d["months"] = d.months.clip(upper=40)

panel = []
for gene in markers:
    g, h = d[d[gene] == 1], d[d[gene] == 0]
    res = logrank_test(g.months, h.months, g.died, h.died)
    if res.p_value < 0.1:
        panel.append(gene)

d = d[panel + ["months", "died"]]
dev, ext = d.iloc[:100], d.iloc[100:]
cph = CoxPHFitter().fit(dev, duration_col="months", event_col="died")
print(panel, cph.score(ext, scoring_method="concordance_index"))
