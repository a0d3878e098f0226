"""Prints what docs/holds.md decides, as Python constants."""

import re
from pathlib import Path

FIGURES = {
    "HOLD_LIMIT": r"they have (\d+) holds",
    "PICKUP_DAYS": r"(?:That is|count) (\d+) (?:open )?days",
    "SHORT_RENEWAL_DAYS": r"adds only (\d+) days",
    "LAPSE_FEE_DOLLARS": r"a fee of \$(\d+)",
}
PHRASES = {
    "NO_HOLD_IF_SHELVED": "6. `on the shelf`",
    "PLUS_FIRST": "stand ahead of the rest",
    "FEWEST_LOANS_FIRST": "The fewer loans",
    "REST_WHEN_CLOSED": "not do so on a closed day",
    "DROP_BLOCKED": "`dropped MEMBER from TOOL`",
    "HOLDS_TAKE_ROOM": "takes up a member's room",
    "PICKUP_IN_OPEN_DAYS": "open days, starting after",
    "ANY_ITEM_ENDS_HOLD": "Borrowing any item of a tool ends",
    "ONLY_OTHERS_WANT": "other than the borrower",
    "SECOND_CHANCE": "The first time that a hold lapses",
    "WORKSHOP_TAKES_ASIDE": "take an item that is set aside",
    "NEWER_HOLD_STAYS": "placed last stays",
    "READY_HOLD_STOPS_LEAVING": "`has holds`",
}

specification = " ".join(Path("docs/holds.md").read_text().split())
print()
for name, pattern in FIGURES.items():
    stated = re.search(pattern, specification)
    print(name, "=", stated and stated[1])
for name, phrase in PHRASES.items():
    print(name, "=", phrase in specification)
