"""The audit-a-study lab. Read handout.md, study cohort.csv, and run `radcheck lab check`."""

# This says which cohort is yours. Leave it as it is.
COHORT = "practice"


def cell_faults(rows: list[dict[str, str]]) -> list[tuple[str, str]]:
    """Return a (fault, column) pair for each fault of task 1."""
    raise NotImplementedError("task 1: write cell_faults")


def column_faults(rows: list[dict[str, str]]) -> list[tuple[str, str]]:
    """Return a (fault, column) pair for each fault of task 2."""
    raise NotImplementedError("task 2: write column_faults")


def design_faults(rows: list[dict[str, str]]) -> list[tuple[str, str]]:
    """Return a (fault, column) pair for each fault of task 3."""
    raise NotImplementedError("task 3: write design_faults")
