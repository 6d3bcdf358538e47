"""Count one kind of cell across columns, so that one cause makes one finding."""

from collections import defaultdict

import numpy as np

from radcheck.audit.phrases import counted, listed
from radcheck.audit.rule import Sighting
from radcheck.records import Column


class Tally:
    def __init__(self) -> None:
        self._codes: dict[Column, list[int]] = defaultdict(list)

    def add(self, column: Column, code: int) -> None:
        self._codes[column].append(code)

    def sighting(self, what: str) -> Sighting:
        """ "`what` stands in 3 cells of a and 1 cell of b"."""
        counts = {column.name: int(column.counts[c].sum()) for column, c in self._codes.items()}
        places = listed(f"{counted(count, 'cell')} of {name}" for name, count in counts.items())
        first_row = min(int(np.isin(col.codes, c).argmax()) for col, c in self._codes.items())
        return Sighting(
            list(counts), sum(counts.values()), f"{what} stands in {places}.", first_row
        )
