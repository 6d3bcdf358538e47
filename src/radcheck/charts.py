"""What a finding can show, as plain numbers. No chart grows with the rows, or holds a patient."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    """Shares, from 0 to 1."""


@dataclass(frozen=True)
class Lines:
    title: str
    x_label: str
    lines: tuple[Line, ...]
    stepped: bool = True


@dataclass(frozen=True)
class Bars:
    """Signed values, drawn either side of 0."""

    title: str
    bars: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Panel:
    label: str
    shares: tuple[tuple[float, ...], ...]
    """For each column, the share of gaps in each run of rows."""


@dataclass(frozen=True)
class GapMap:
    title: str
    columns: tuple[str, ...]
    panels: tuple[Panel, ...]


Chart = Lines | Bars | GapMap
