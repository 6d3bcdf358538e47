from collections.abc import Iterator
from itertools import chain

import numpy as np

from radcheck.audit import design
from radcheck.audit.association import Contrast, share_difference
from radcheck.audit.phrases import counted, described, listed, verb
from radcheck.audit.rule import CannotAssess, Rule, Sighting
from radcheck.audit.shifts import SMALLEST_EFFECT, differences
from radcheck.audit.study import Study
from radcheck.audit.variables import Variable
from radcheck.findings import Severity


def look(study: Study) -> Iterator[Sighting]:
    if not design.is_split(study) and not study.plan.site:
        raise CannotAssess("Give a test set with --test or --split, or the sites with --site.")
    if study.plan.site:
        groups = design.site_groups(study)
        where = {f"Where {group.description}": group.contrast for group in groups}
        yield from _shifted(study, where, study.features)
    if design.is_split(study):
        test = design.held_out(study)
        yield from _shifted(study, {"In the test rows": test}, design.watched(study))
        one_sided = [v.name for v in study.predictors if _is_on_one_side(v, test)]
        if one_sided:
            message = f"Only one side of the split has any value of {listed(one_sided)}."
            yield Sighting(one_sided, len(one_sided), message)


def _is_on_one_side(variable: Variable, test: Contrast) -> bool:
    smaller_side = min(test.group.sum(), test.others.sum())
    expected = variable.known * smaller_side / len(test.group)
    return bool(expected >= 15 and test.tally(variable)[0].sum() in (0, variable.known))


def _shifted(
    study: Study, contrasts: dict[str, Contrast], variables: list[Variable]
) -> Iterator[Sighting]:
    gapped = [v for v in variables if v.known < len(v.column) and v.name not in study.table.partial]
    names: dict[str, None] = {}
    sentences = []
    for where, contrast in contrasts.items():
        # Half of the rule's false-alarm rate goes to values, and half to gaps.
        found = differences(study, contrast, variables, 2 * len(contrasts))
        gaps = {
            v.name: text
            for v in gapped
            if (text := _gaps(study, v, contrast, 2 * len(gapped) * len(contrasts)))
        }
        shifted = dict.fromkeys([*(each.variable.name for each in found), *gaps])
        if shifted:
            names |= shifted
            phrases = chain((described(study, each, contrast) for each in found), gaps.values())
            text = listed(phrases, of=len(found) + len(gaps))
            largest = (
                f" The largest standardised difference is {abs(found[0].effect):.2f}."
                if found
                else ""
            )
            sentences.append((len(shifted), f"{where}, against the rest: {text}.{largest}"))
    if names:
        more = (
            f" {counted(len(sentences) - 1, 'other site')} "
            f"{verb(len(sentences) - 1, 'stands', 'stand')} out too." * (len(sentences) > 1)
        )
        differ = f"{counted(len(names), 'column')} {verb(len(names), 'differs', 'differ')}"
        message = f"{differ}. {max(sentences)[1]}{more}"
        yield Sighting(list(names), len(names), message)


def _gaps(study: Study, variable: Variable, contrast: Contrast, tests: int) -> str | None:
    absent, sides = variable.absent, (contrast.group, contrast.others)
    inside, outside = (int(np.count_nonzero(absent & side)) for side in sides)
    size, rest = (int(np.count_nonzero(side)) for side in sides)
    chance, effect = share_difference(inside, inside + outside, size, size + rest)
    if abs(effect) < SMALLEST_EFFECT or not design.is_beyond_chance(study, chance, tests):
        return None
    return f"{variable.name} (empty in {inside / size:.0%} against {outside / rest:.0%})"


RULE = Rule(
    id="distribution-shift",
    severity=Severity.WARNING,
    finds="Columns that differ between the training and test rows, or between sites.",
    consequence=(
        "The test measures transport to other patients or scanners, not the model alone. If "
        "several things shift together, a drop in skill cannot be put down to any one of them."
    ),
    fix=(
        "If the split was meant to be random, find what sorted it. If it is external, report the "
        "differences and check calibration there. Never rescale the test set to hide them."
    ),
    look=look,
    method=(
        "Values, levels and gaps are compared by rank and exact tests, at 1% over all columns and "
        "allowing for repeated subjects. The standardised difference must be 0.2 or more."
    ),
    example="""
        data["part"] = np.where(data["age"] > 68, "test", "train")
        study["split"] = "part"
    """,
    repair='data["part"] = rng.permutation(data["part"].to_numpy())',
)
