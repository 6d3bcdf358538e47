"""Labs: starting one, and scoring it by contracts."""

from radcheck.grading.lab import Lab, Task, built_in_labs, load_lab, start_lab
from radcheck.grading.scoring import LabScore, TaskScore, score_lab, score_task

__all__ = [
    "Lab",
    "LabScore",
    "Task",
    "TaskScore",
    "built_in_labs",
    "load_lab",
    "score_lab",
    "score_task",
    "start_lab",
]
