"""Every example in the manual and in the docstrings runs."""

import doctest
import pkgutil
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

import radcheck
from radcheck.audit.plan import Plan
from radcheck.contracts import CONTRACT_NAMES

from support import PROJECT

BLOCK = re.compile(r"```(python|console)\n(.*?)```", re.S)
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_a_pages_examples(page, cli):
    names = {}
    for number, (language, block) in enumerate(BLOCK.findall(page.read_text("utf-8"))):
        if language == "python":
            # From a file, since tracing a block reads its source.
            Path(file := f"example_{number}.py").write_text(block, "utf-8")
            exec(compile(block, Path(file).resolve(), "exec"), names)
            for name in [name for name in names if name.startswith("test_")]:
                names.pop(name)()
            continue
        for example in re.split(r"^\$ radcheck ", block, flags=re.M)[1:]:
            command, _, shown = example.partition("\n")
            result = cli(*shlex.split(command))
            assert result.status in (0, 1), result.err
            assert doctest.OutputChecker().check_output(shown, result.out, doctest.ELLIPSIS), (
                result.out
            )


def test_docstring_examples():
    found = pkgutil.walk_packages(radcheck.__path__, "radcheck.")
    modules = [import_module(each.name) for each in found if each.name != "radcheck.__main__"]
    results = [doctest.testmod(module, optionflags=doctest.ELLIPSIS) for module in modules]
    assert sum(result.attempted for result in results) > 5
    assert not sum(result.failed for result in results)


def test_the_manual_lists_every_contract():
    text = (PROJECT / "docs/contracts.md").read_text("utf-8")
    assert [name for name in CONTRACT_NAMES if f"| `{name}` |" not in text] == []


def test_the_manual_names_every_setting():
    text = "".join(
        (PROJECT / "docs" / page).read_text("utf-8") for page in ("audit.md", "study.md")
    )
    settings = [field.alias or name for name, field in Plan.model_fields.items()]
    spelled = [rf"`(\[\[?|--)?{name.replace('_', '[-_]')}\b" for name in settings]
    assert [each for each in spelled if not re.search(each, text)] == []
