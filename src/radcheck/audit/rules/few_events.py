from collections.abc import Iterator

from radcheck.audit.phrases import counted, level_names
from radcheck.audit.rule import CannotAssess, Rule, Sighting, Study
from radcheck.findings import Severity
from radcheck.records.cells import means_unknown

_FEWEST_EVENTS = 50
_EVENTS_PER_PARAMETER = 10
_MOST_NUMBERED_CLASSES, _MOST_NAMED_CLASSES = 10, 100


def look(study: Study) -> Iterator[Sighting]:
    outcome = study.outcome
    if outcome is None:
        raise CannotAssess("Name the outcome column with --outcome.")
    most = _MOST_NUMBERED_CLASSES if outcome.is_measurement else _MOST_NAMED_CLASSES
    classes = outcome.levels(most)
    if classes is None:
        raise CannotAssess(f"{outcome.name} takes over {most} values, so has no events.")
    answered = [at for at, name in enumerate(classes.names) if not means_unknown(name)]
    if len(answered) < 2:
        message = f"{outcome.name} has fewer than two classes, so there is nothing to predict."
        yield Sighting([outcome.name], 0, message, severity=Severity.ERROR)
        return
    rarest = min(answered, key=lambda level: classes.counts[level])
    events = int(classes.counts[rarest])
    if events < _FEWEST_EVENTS:
        yield Sighting(
            [outcome.name],
            events,
            f"The rarest class of {outcome.name}, {level_names(study, classes, [rarest])}, has "
            f"{events} of {classes.counts[answered].sum()} rows. At {_EVENTS_PER_PARAMETER} "
            f"events each, that supports {counted(events // _EVENTS_PER_PARAMETER, 'parameter')}.",
        )


RULE = Rule(
    id="few-events",
    severity=Severity.WARNING,
    finds=f"An outcome whose rarest class has fewer than {_FEWEST_EVENTS} rows.",
    consequence=(
        "The rarest class, not the number of rows, limits what can be learned. Coefficients "
        "overfit, and a test split holds too few events for its AUC to mean much."
    ),
    fix=(
        "Fix a few predictors in advance, penalise the fit, and use repeated cross-validation or "
        "the bootstrap in place of one split. Report intervals."
    ),
    look=look,
)
