"""Write docs/rules.md from the rules' own text: `python docs/write_rules.py`."""

from pathlib import Path

from radcheck.audit.rules import RULES
from radcheck.report.explanations import rules_page

Path(__file__).with_name("rules.md").write_bytes(rules_page(RULES.values()).encode())
