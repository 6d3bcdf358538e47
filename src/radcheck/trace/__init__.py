"""Find leakage in other people's code."""
