"""Write the generated pages: `python docs/write_pages.py`."""

from pathlib import Path

from radcheck.audit.rules import RULES
from radcheck.radiomics.definitions import features_page
from radcheck.report.explanations import rules_page

if __name__ == "__main__":
    for name, text in {"rules": rules_page(RULES.values()), "features": features_page()}.items():
        Path(__file__).with_name(f"{name}.md").write_bytes(text.encode())
