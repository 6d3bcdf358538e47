"""Files in, tables out. Every cell keeps its text, its number and why it is absent."""

from radcheck.records.cells import Cell, State, parse_cell
from radcheck.records.column import Column
from radcheck.records.read import read_table
from radcheck.records.table import Table

__all__ = ["Cell", "Column", "State", "Table", "parse_cell", "read_table"]
