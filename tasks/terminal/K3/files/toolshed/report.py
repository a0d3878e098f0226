"""How things stand after the last entry."""

from . import money, stock

PLACES = (stock.SHELF, stock.OUT, stock.WORKSHOP, stock.LOST, stock.RETIRED)


def lines(desk):
    sections = {"Stock": _stock(desk), "Members": _members(desk), "Loans": _loans(desk)}
    for title, rows in sections.items():
        if rows:
            yield title
            yield from (f"  {row}" for row in rows)


def _stock(desk):
    rows = []
    for tool in desk.stock.tools():
        counts = [(desk.stock.count(tool, place), place) for place in PLACES]
        rows.append(f"{tool}: " + ", ".join(f"{n} {place}" for n, place in counts if n))
    return rows


def _members(desk):
    return [
        f"{member.name} ({member.tier}) owes {money.show(desk.owed(member))}"
        + (", blocked" if desk.is_blocked(member) else "")
        for member in desk.members
    ]


def _loans(desk):
    return [f"{loan.item.name}: {loan.member.name} until {loan.due}" for loan in desk.loans]
