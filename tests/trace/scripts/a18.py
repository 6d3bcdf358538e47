import numpy as np
import pandas as pd
from lifelines import WeibullAFTFitter
from lifelines.datasets import load_gbsg2
from lifelines.utils import concordance_index


def prepare():
    return (
        load_gbsg2()
        .assign(
            hormone=lambda d: d["horTh"].eq("yes").astype(int),
            nodes=lambda d: np.log(d["pnodes"]),
            pgr=lambda d: pd.qcut(d["progrec"], 4, labels=False),
        )
        .loc[:, ["time", "cens", "hormone", "nodes", "pgr"]]
    )


def main():
    cohort = prepare().sample(frac=1, random_state=3)
    first, second = cohort.iloc[:450], cohort.iloc[450:]
    aft = WeibullAFTFitter().fit(first, "time", "cens")
    print(
        "Harrell C", concordance_index(second["time"], aft.predict_median(second), second["cens"])
    )


if __name__ == "__main__":
    main()
