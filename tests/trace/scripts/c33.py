import tempfile
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import mean_absolute_error

X, y = make_friedman1(450, 8, noise=1.0, random_state=2)
full = pd.DataFrame(X).add_prefix("cont")
full.insert(0, "id", range(len(full)))
full["loss"] = y
with tempfile.TemporaryDirectory() as tmp:
    inp = Path(tmp)
    full[:330].to_csv(inp / "train.csv", index=False)
    full[330:].drop(columns="loss").to_csv(inp / "test.csv", index=False)
    full.loc[330:, ["id", "loss"]].to_csv(inp / "solution.csv", index=False)
    train, test, solution = (pd.read_csv(inp / f"{k}.csv") for k in ("train", "test", "solution"))

combined = pd.concat([train.assign(is_train=1), test.assign(is_train=0)], ignore_index=True)
combined["c01"] = combined.cont0 * combined.cont1
combined["c2_sq"] = combined.cont2.apply(lambda v: (v - 0.5) ** 2)
print(combined.groupby("is_train").mean().T.round(2))
use = [c for c in combined if c.startswith("c")]
train = combined[combined.is_train == 1]
test = combined[combined.is_train == 0]

sub = test[["id"]].copy()
for seed in (0, 1, 2):
    gb = GradientBoostingRegressor(
        n_estimators=25,
        learning_rate=0.3,
        max_depth=2,
        subsample=0.7,
        n_iter_no_change=3,
        validation_fraction=0.15,
        random_state=seed,
    )
    gb.fit(train[use], train.loss)
    sub[f"s{seed}"] = gb.predict(test[use])
    print("seed", seed, "trees", gb.n_estimators_)
sub["pred"] = sub[["s0", "s1", "s2"]].mean(axis=1)
scored = sub.merge(solution, on="id")
print("MAE", mean_absolute_error(scored.loss, scored.pred))
