"""A recomputed study as text and as JSON."""

from dataclasses import asdict
from typing import Any

from radcheck.report.terminal import paragraph, printable
from radcheck.studies.comparison import Comparison, Reproduction

_AGREES = {True: "yes", False: "no", None: ""}


def reproduction_json(study: Reproduction) -> dict[str, Any]:
    results = [asdict(each) | {"section": s.title} for s in study.sections for each in s.results]
    methods = {section.title: section.explanation for section in study.sections}
    return {"format": 1, "study": study.study, "methods": methods, "results": results}


def reproduction_text(study: Reproduction) -> str:
    results = study.results.values()
    compared = any(result.published is not None for result in results)
    width = max(len(result.label) for result in results) + 2
    value_width = max(12, *(len(_recomputed(result)) + 2 for result in results))

    def row(label: str, published: str, recomputed: str, agrees: str) -> str:
        beside = f"{published:>9}  {recomputed:<{value_width}}{agrees}" if compared else recomputed
        return f"  {printable(label):<{width}}{beside}".rstrip()

    blocks = [f"The {study.study} study, recomputed\n{paragraph(study.legend)}"]
    for section in study.sections:
        lines = [section.title, *[paragraph(section.explanation)] * bool(section.explanation)]
        lines += [row("", "published", "recomputed", "agrees")] * compared
        for result in section.results:
            published = "" if result.published is None else f"{result.published:g}"
            lines.append(row(result.label, published, _recomputed(result), _AGREES[result.agrees]))
            if result.note:
                lines.append(paragraph(result.note, indent=6))
        blocks.append("\n".join(lines))
    if compared:
        verdicts = [result.agrees for result in results if result.agrees is not None]
        blocks.append(f"{sum(verdicts)} of the {len(verdicts)} figures that can be judged agree.")
    return "\n\n".join(blocks)


def _recomputed(result: Comparison) -> str:
    if result.recomputed is None:
        return "not run"
    if result.interval is None:
        return f"{result.recomputed:.5g}"
    return "{:.3f} ({:.3f}, {:.3f})".format(result.recomputed, *result.interval)
