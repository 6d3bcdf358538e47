import re

import numpy as np
import pandas as pd

NUMBER, ABOVE, BELOW, NOT_APPLICABLE, SENTINEL, MISSING = range(6)
CELL = re.compile(r"(?:([<>])=?\s*)?([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)")


def parse_one(text: str) -> tuple[int, float]:
    if text in ("", "NA"):
        return MISSING, np.nan
    if text.lower() in ("not applicable", "not_applicable"):
        return NOT_APPLICABLE, np.nan
    match = CELL.fullmatch(text)
    if match and np.isfinite(value := float(match[2])):
        return {None: NUMBER, ">": ABOVE, "<": BELOW}[match[1]], value
    return SENTINEL, np.nan


def parse_cell(texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells = [parse_one(str(text).strip()) for text in texts]
    return np.array([s for s, _ in cells], int), np.array([v for _, v in cells], float)


def missingness(values: np.ndarray, group: np.ndarray) -> float:
    return float(pd.Series(values).groupby(group).transform("mean").mean())
