"""A recomputed study as text and as JSON."""

from dataclasses import asdict
from typing import Any

from radcheck.report.terminal import paragraph, printable
from radcheck.studies.comparison import Comparison, Reproduction

_ROW = "  {:<37}{:>9}  {:<24}{}"
_AGREES = {True: "yes", False: "no", None: ""}
_LEGEND = (
    "A count agrees if it is equal. An estimate agrees if its 95% interval holds the published "
    "value, which is a weak test."
)


def reproduction_json(study: Reproduction) -> dict[str, Any]:
    results = [asdict(each) | {"section": s.title} for s in study.sections for each in s.results]
    methods = {section.title: section.explanation for section in study.sections}
    return {"format": 1, "study": study.study, "methods": methods, "results": results}


def reproduction_text(study: Reproduction) -> str:
    blocks = [f"The {study.study} study, recomputed\n{paragraph(_LEGEND)}"]
    for section in study.sections:
        lines = [section.title, paragraph(section.explanation)]
        lines.append(_ROW.format("", "published", "recomputed", "agrees"))
        for result in section.results:
            published = "" if result.published is None else f"{result.published:g}"
            cells = (
                printable(result.label),
                published,
                _recomputed(result),
                _AGREES[result.agrees],
            )
            lines.append(_ROW.format(*cells).rstrip())
            if result.note:
                lines.append(paragraph(result.note, indent=6))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _recomputed(result: Comparison) -> str:
    if result.recomputed is None:
        return "not run"
    if result.interval is None:
        return f"{round(result.recomputed, 4):g}"
    return "{:.3f} ({:.3f}, {:.3f})".format(result.recomputed, *result.interval)
