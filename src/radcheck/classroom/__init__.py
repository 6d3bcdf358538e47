"""Grading a whole class: downloads in; feedback, gradebooks and a class report out."""
