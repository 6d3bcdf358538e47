from lifelines import LogNormalAFTFitter
from lifelines.datasets import load_lung
from lifelines.utils import concordance_index


def c_stat(model, part):
    return concordance_index(part["time"], model.predict_median(part), part["status"])


def main():
    ncctg = load_lung().dropna(subset=["inst", "ph.ecog"])
    cols = ["time", "status", "sex", "ph.ecog"]
    elsewhere = ncctg["inst"].isin([1, 12, 13])
    home, away = ncctg.loc[~elsewhere, cols], ncctg.loc[elsewhere, cols]
    aft = LogNormalAFTFitter().fit(home, "time", "status")
    print(f"apparent C {c_stat(aft, home):.3f} | external centres C {c_stat(aft, away):.3f}")


if __name__ == "__main__":
    main()
