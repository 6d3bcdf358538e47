"""A lab is a folder: `lab.toml`, a handout and a starter."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from radcheck.errors import InputError, unknown
from radcheck.files import shipped

LAB_FILE, HANDOUT, SOLUTION = "lab.toml", "handout.md", "solution.py"

_TEST_FILE = '''"""Run `pytest` in this folder to grade solution.py."""

from radcheck.testing import lab_tests

test_task = lab_tests(__file__)
'''


class Task(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    title: str
    points: float = Field(gt=0, allow_inf_nan=False)
    """Shared equally among the task's properties."""
    contract: str
    properties: tuple[str, ...] = Field(min_length=1)


class Lab(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1]
    name: str
    title: str
    objectives: tuple[int, ...]
    """Learning objectives of BPAD chapter 8, by number."""
    tasks: tuple[Task, ...] = Field(min_length=1)

    @property
    def max_score(self) -> float:
        return sum(task.points for task in self.tasks)


def built_in_labs() -> dict[str, Lab]:
    files = sorted(shipped("labs").glob(f"*/{LAB_FILE}"))
    return {file.parent.name: load_lab(file.parent) for file in files}


def load_lab(folder: Path) -> Lab:
    path = folder / LAB_FILE
    try:
        return Lab.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError:
        raise InputError(
            f"There is no {LAB_FILE} in {folder}. Make a lab with `radcheck lab start LAB DIR`."
        ) from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def start_lab(name: str, folder: Path) -> dict[str, bool]:
    """Write the files that `folder` lacks, and never change one that it has.

    Returns each file's name, and whether it was written.
    """
    labs = built_in_labs()
    if name not in labs:
        raise unknown("lab", name, labs)
    if (folder / LAB_FILE).exists() and (present := load_lab(folder).name) != name:
        raise InputError(f"{folder} already holds the {present} lab. Choose another folder.")
    source = shipped("labs") / name
    contents = {
        HANDOUT: (source / HANDOUT).read_bytes(),
        SOLUTION: (source / "starter.py").read_bytes(),
        # Named for the lab, because pytest refuses two test files of one name.
        f"test_{name.replace('-', '_')}.py": _TEST_FILE.encode(),
        LAB_FILE: (source / LAB_FILE).read_bytes(),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return {file: _create(folder / file, content) for file, content in contents.items()}
    except OSError as error:
        raise InputError(f"Could not write the lab to {folder}: {error.strerror}.") from None


def _create(path: Path, content: bytes) -> bool:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
