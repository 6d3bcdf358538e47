import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor


def partition(rows):
    learn = rows[:200]
    check = rows[150:]
    return learn, check


def main():
    table = np.column_stack(make_friedman1(260, noise=1.0, random_state=4))
    learn, check = partition(table)
    trees = ExtraTreesRegressor(15, random_state=4).fit(learn[:, :-1], learn[:, -1])
    print(f"hold-out R^2: {trees.score(check[:, :-1], check[:, -1]):.3f}")


if __name__ == "__main__":
    main()
