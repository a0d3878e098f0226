"""Prints the README's figures as Python constants."""

import re
from pathlib import Path

PHRASES = {
    "MARK": r"`(\S+)` starts a comment",
    "SYMBOL": r"as in `(\S+)1,234.50`",
    "FIRST_DAY": r"seven days, and starts on (\w+)",
    "STEP": r"nearest (\d+) minutes",
    "LONG": r"longer than (\d+) hours",
    "LEAST_BREAK": r"count as (\d+) minutes",
    "ALLOWANCE": r"allowance of (\d+) cents",
    "DAILY": r"the day has (\d+) hours",
    "WEEKLY": r"limit is (\d+) hours",
    "DUSK": r"between (\d+):00",
    "DAWN": r"and (\d+):00 earns",
    "OVERTIME": r"overtime earns (\d+)%",
    "NIGHT": r"night premium of (\d+)%",
    "HOLIDAY": r"holiday premium of (\d+)%",
    "EARLY": r"early premium of (\d+)%",
    "RUN": r"each of the (\d+) dates before",
    "REST": r"(\d+) hours of rest",
    "GUARANTEED": r"guaranteed (\d+) hours",
    "AVERAGED": r"in the (\d+) pay weeks",
}

readme = " ".join(Path("README.md").read_text().split())
for name, phrase in PHRASES.items():
    stated = re.search(phrase, readme)[1]
    print(name, "=", stated if stated.isdigit() else repr(stated))
