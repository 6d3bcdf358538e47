"""The write-a-property lab. Read handout.md, fill in the lists, and run `radcheck lab check`."""

from hypothesis import given
from hypothesis import strategies as st

some_scores = st.lists(st.integers(0, 10).map(lambda k: k / 10), min_size=1, max_size=6)


@given(cases=some_scores, controls=some_scores)
def is_a_probability(auc, cases, controls):
    """True of the AUC, but of every wrong version too. Write sharper ones."""
    y = [1] * len(cases) + [0] * len(controls)
    assert 0 <= auc(y, cases + controls) <= 1


auc_properties = []  # Task 1: each takes auc(y, scores)
copula_properties = []  # Task 2: each takes empirical_copula(x, y)
survival_properties = []  # Task 3: each takes kaplan_meier(time, event, at)
