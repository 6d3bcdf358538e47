"""What each column of a feature table means."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def definitions() -> dict[str, dict[str, str | None]]:
    """By column: its definition, its unit, and its tag in the IBSI's tables of reference values."""
    families = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    found = {}
    for family, entry in families.items():
        prefix = "" if family == "shape" else f"{family}_"
        for source in (*entry.get("shares", ()), family):
            for name, (tag, unit, formula) in families[source].get("features", {}).items():
                if "where" in entry:
                    found[prefix + name] = {
                        "definition": formula,
                        "where": entry["where"],
                        "unit": unit.replace("x", entry.get("x", "x")),
                        "ibsi": f"{entry['ibsi']}_{tag}" if tag else None,
                    }
    return found


def features_page() -> str:
    lines = ["# Features", "", "The columns of [`radcheck features`](imaging.md)."]
    where = None
    for name, each in definitions().items():
        if each["where"] != where:
            where = each["where"]
            lines += [
                "",
                str(where),
                "",
                "| Column | Definition | Unit | IBSI tag |",
                "|---" * 4 + "|",
            ]
        definition = str(each["definition"]).replace("|", r"\|")
        lines.append(f"| `{name}` | {definition} | {each['unit']} | {each['ibsi'] or ''} |")
    return "\n".join(lines) + "\n"
