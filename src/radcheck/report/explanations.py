"""A rule's or a contract's own text, laid out for reading."""

import inspect
import textwrap

from radcheck.audit.rule import Rule
from radcheck.contracts import Contract, options_of
from radcheck.files import shipped
from radcheck.report.terminal import paragraph


def rule_text(rule: Rule) -> str:
    lines = [
        f"{rule.id} ({rule.severity})",
        paragraph(rule.finds, "Finds:  "),
        paragraph(rule.consequence, "Effect: "),
        paragraph(rule.fix, "Repair: "),
    ]
    if (example := shipped("fixtures") / f"{rule.id}.csv").exists():
        lines += [
            "",
            "A synthetic example:",
            f"  radcheck audit {example} --id patient --outcome relapse",
        ]
    return "\n".join(lines)


def contract_text(contract: Contract) -> str:
    lines = [contract.signature, paragraph(contract.conventions)]
    if options := options_of(contract.name):
        lines += ["", "Options, the default first"]
        lines += [f"  --option {name}={'|'.join(values)}" for name, values in options.items()]
    lines += ["", "Properties"]
    lines += [paragraph(f"{each.name}: {each.claim}", "- ") for each in contract.properties]
    lines += ["", "Known mistakes"]
    lines += [paragraph(f"{each.name}: {each.explanation}", "- ") for each in contract.mistakes]
    lines += ["", "The definition, as a naive loop"]
    return "\n".join([*lines, textwrap.indent(inspect.getsource(contract.oracle).rstrip(), "  ")])
