from collections.abc import Iterator

import numpy as np

from radcheck.audit import design
from radcheck.audit.association import share_difference
from radcheck.audit.phrases import listed
from radcheck.audit.proxies import dates_the_outcome
from radcheck.audit.rule import Rule, Sighting
from radcheck.audit.study import Study
from radcheck.findings import Severity

_SMALLEST_EFFECT, _REVEALS = 0.3, 0.9


def look(study: Study) -> Iterator[Sighting]:
    groups = design.outcome_groups(study)
    gapped = [
        each
        for each in study.predictors
        if each.known < study.table.rows and each.name not in study.table.partial
        if each.column is not groups[0].variable.column and each not in dates_the_outcome(study)
    ]
    found = []
    for each in gapped:
        absent, evidence = each.absent, []
        for group in groups:
            sides = (group.contrast.group, group.contrast.others)
            (inside, outside), (size, rest) = [
                [int(np.count_nonzero(rows)) for rows in pair]
                for pair in ([absent & s for s in sides], sides)
            ]
            chance, effect = share_difference(inside, inside + outside, size, size + rest)
            if abs(effect) >= _SMALLEST_EFFECT:
                text = (
                    f"{inside} of {size} rows where {group.description}, and {outside} of {rest} "
                    "others"
                )
                evidence.append((chance, abs(inside / size - outside / rest), text))
        if evidence and design.is_beyond_chance(study, min(evidence)[0], len(gapped) * len(groups)):
            found.append((min(evidence), each, absent))
    if found:
        found.sort(key=lambda entry: entry[0][0])
        # Gaps in a column that is never used cost nothing, so only a stated predictor is an error.
        reveals = study.plan.predictors and any(gap >= _REVEALS for (_, gap, _), _, _ in found)
        yield Sighting(
            [each.name for _, each, _ in found],
            sum(int(absent.sum()) for _, _, absent in found),
            "Gaps go with the outcome: "
            + listed(
                (f"{each.name} is empty in {text}" for (_, _, text), each, _ in found), by="; "
            )
            + ".",
            int(found[0][2].argmax()),
            Severity.ERROR if reveals else None,
        )


RULE = Rule(
    id="informative-missingness",
    severity=Severity.WARNING,
    finds="A field whose being empty tells of the outcome.",
    consequence=(
        "A missing-value indicator, an imputed constant or a tree's default branch hands the model "
        "the outcome. If the field was filled in after the diagnosis, the skill will not be there "
        "when it is needed. Dropping the gaps changes the prevalence."
    ),
    fix=(
        "Find out why and when the field is filled. Unless its gaps will be the same at the moment "
        "of prediction, leave it out of the predictors."
    ),
    look=look,
    method=(
        "Fisher's exact test at 1% over all columns and classes, and Cohen's h of at least 0.3. It "
        "is an error if the gaps of a stated predictor all but give the outcome."
    ),
    example='data.loc[(data["relapse"] == 1) & (rng.random(len(data)) < 0.5), "marker"] = None',
    repair='study["predictors"] = ["age", "stage", "size_cm"]',
)
