"""Labs: starting one, and scoring a submission that runs apart from its judge."""

from radcheck.grading.lab import Lab, Task, built_in_labs, find_lab, load_lab
from radcheck.grading.starting import start_lab

__all__ = ["Lab", "Task", "built_in_labs", "find_lab", "load_lab", "start_lab"]
