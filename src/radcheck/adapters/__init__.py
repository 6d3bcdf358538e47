"""Other libraries in the contracts' signatures, to see what they get right.

An adapter only moves data in and out. It does not mend its library.
"""
