import numpy as np
from sklearn.naive_bayes import GaussianNB


class BearingMonitor:
    MISS, FALSE_ALARM = 8.0, 1.0

    def fit(self, vib, failed):
        self.nb = GaussianNB().fit(vib, failed)
        return self

    def report(self, vib, failed):
        risk = self.nb.predict_proba(vib)[:, 1]
        levels = np.linspace(0.02, 0.98, 49)
        alarm = risk[None, :] >= levels[:, None]
        cost = self.MISS * (~alarm & failed).mean(1) + self.FALSE_ALARM * (alarm & ~failed).mean(1)
        k = cost.argmin()
        return {"level": float(levels[k]), "cost_per_unit": float(cost[k])}


rng = np.random.default_rng(27)
failed = rng.random(500) < 0.15
vib = rng.normal(size=(500, 4)) + 0.7 * failed[:, None]
print(BearingMonitor().fit(vib[:350], failed[:350]).report(vib[350:], failed[350:]))
