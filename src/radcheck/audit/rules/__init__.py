"""The one list of rules, most harmful first."""

from radcheck.audit.rules import (
    censored_value,
    confusable_fields,
    constant_column,
    few_events,
    outside_population,
    repeated_subjects,
    schema_violation,
    structural_missingness,
    text_in_numeric,
)

RULES = {
    module.RULE.id: module.RULE
    for module in (
        schema_violation,
        censored_value,
        text_in_numeric,
        repeated_subjects,
        few_events,
        structural_missingness,
        outside_population,
        confusable_fields,
        constant_column,
    )
}
