"""The columns of a feature table."""

from collections.abc import Iterator
from itertools import groupby

from radcheck.radiomics.definitions import definitions

from .markup import plain, table, wrapped


def blocks() -> Iterator[str]:
    yield "Features"
    yield "The columns of [`radcheck features`](imaging.md)."
    for where, family in groupby(definitions().items(), lambda item: item[1]["where"]):
        yield wrapped(plain(where))
        yield table(
            ["Column", "Definition", "Unit", "IBSI tag"],
            (
                [f"`{name}`", plain(each["definition"]), each["unit"], each["ibsi"] or ""]
                for name, each in family
            ),
        )
