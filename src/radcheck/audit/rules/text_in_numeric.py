from collections import defaultdict
from collections.abc import Iterator

from radcheck.audit.applicability import explained_as_not_applicable
from radcheck.audit.phrases import may_quote
from radcheck.audit.rule import Rule, Sighting
from radcheck.audit.study import Study
from radcheck.audit.tally import Tally
from radcheck.findings import Severity
from radcheck.records import State
from radcheck.records.column import WITH_A_UNIT

_MOST_TEXTS_NAMED = 5


def look(study: Study) -> Iterator[Sighting]:
    columns = [column for column in study.undeclared(RULE.id) if column.is_measurement]
    # A "not applicable" that another column explains is structural-missingness instead.
    explained = explained_as_not_applicable(study)

    tallies: dict[str, Tally] = defaultdict(Tally)
    spelled: dict[str, str] = {}
    for column in columns:
        states = [State.SENTINEL] + [State.NOT_APPLICABLE] * (column not in explained)
        texts = {code: (cell.text or "").strip() for code, cell in column.distinct(*states).items()}
        commonest = sorted(texts, key=lambda code: (-column.counts[code], texts[code]))
        for place, code in enumerate(commonest):
            what = "Other text, not shown here,"
            if WITH_A_UNIT.fullmatch(texts[code]):
                what = "A number with letters or a unit after it"
            elif place < _MOST_TEXTS_NAMED and may_quote(study, texts[code], column.codes == code):
                what = f"The text '{texts[code]}'"
            tallies[spelled.setdefault(what.casefold(), what)].add(column, [code])
    for what, tally in tallies.items():
        yield tally.sighting(what, about=what.partition("'")[2][:-1].casefold())


RULE = Rule(
    id="text-in-numeric",
    severity=Severity.ERROR,
    finds="Words in a column of numbers. Stage and grade codes such as 1a or X are not counted.",
    consequence=(
        "The column loads as text, and converting it makes these cells missing. The reason that "
        "they give is lost, and it often bears on the outcome."
    ),
    fix=(
        "Move the reason to a column of its own and decide how the analysis treats these rows. "
        "Then declare the text with allowed_sentinels in a schema."
    ),
    look=look,
    guidance=("TRIPOD+AI 7", "TRIPOD+AI 11"),
    method=(
        "A column holds numbers if they outnumber its words. A 'not applicable' that another "
        "column explains is left to structural-missingness."
    ),
    example='data["stay_days"] = data["stay_days"].astype(str).mask(data.index < 3, "transferred")',
    repair="""
        data["transferred"] = data["stay_days"] == "transferred"
        data["stay_days"] = data["stay_days"].mask(data["transferred"])
    """,
)
