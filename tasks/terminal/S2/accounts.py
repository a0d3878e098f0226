"""The account records, and their export as CSV files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import product

from evalledger.tasks import Draw

PLANS = ("basic", "team", "enterprise")
DAYS_TO_PAY = 14
_COLOURS = (
    *("amber", "blue", "coral", "grey", "ivory", "jade", "lilac"),
    *("ochre", "plum", "teal", "olive", "russet", "slate"),
)
_TRADES = (
    *("bakery", "clinic", "dairy", "garage", "joinery", "library"),
    *("nursery", "press", "school", "studio", "surveys", "theatre"),
)
_DESKS = ("office", "it", "admin", "ops", "front", "systems", "manager", "books")
_QUEUES = ("engineering", "support", "billing", "accounts", "close")


@dataclass
class Contact:
    address: str
    role: str
    first: date
    last: date | None = None


@dataclass
class Invoice:
    id: str
    issued: date
    cents: int
    paid: date | None
    disputed: bool = False
    refunds: list[int] = field(default_factory=list)

    @property
    def due(self) -> date:
        return self.issued + timedelta(DAYS_TO_PAY)


@dataclass
class Account:
    id: str
    name: str
    plans: list[tuple[date, str]]
    contacts: dict[str, Contact]
    """By role, and any row for another time under `other`."""
    tickets: list[tuple[date, str]]
    invoices: list[Invoice] = field(default_factory=list)
    billed_to: "Account | None" = None
    exported_twice: bool = False
    """Whether the export repeats the rows of its tickets and refunds."""


class Books:
    """Opens accounts that are in good standing. A case then bends one to its needs."""

    def __init__(self, draw: Draw, monday: date) -> None:
        self._draw, self._monday = draw, monday
        self._names = draw.shuffled([f"{c}-{t}" for c, t in product(_COLOURS, _TRADES)])
        self._numbers = draw.sample(range(1000, 9999), len(self._names))
        self.accounts: list[Account] = []

    def open(self, plan: str) -> Account:
        draw, name, number = self._draw, self._names.pop(), self._numbers.pop()
        opened = self._monday - timedelta(draw.integer(300, 900))
        plans = [(opened, draw.choice(PLANS)), (opened + timedelta(draw.integer(30, 250)), plan)]
        roles = zip(("owner", "billing", "member"), draw.sample(_DESKS, 3), strict=True)
        contacts = {role: Contact(f"{desk}@{name}.example", role, opened) for role, desk in roles}
        ages = [draw.integer(1, 50), *(draw.integer(25, 90) for _ in range(draw.integer(0, 2)))]
        tickets = [(self._monday - timedelta(age), draw.choice(_QUEUES)) for age in ages]
        plans = [(opened, plan)] if plans[0][1] == plan else plans
        account = Account(f"A{number}", name, plans, contacts, tickets)
        self.bill(account, self._monday - timedelta(draw.integer(1, 30)))
        self.accounts.append(account)
        return account

    def bill(self, account: Account, issued: date, cents: int | None = None) -> Invoice:
        """Gives it an invoice every 30 days. Returns the one that is issued on that day."""
        draw = self._draw
        cents = cents or draw.integer(4000, 48000)
        latest = issued + timedelta((self._monday - issued).days // 30 * 30)
        account.invoices = []
        for months in range(4, -1, -1):
            day = latest - timedelta(30 * months)
            paid = day + timedelta(draw.integer(0, 10))
            number = f"INV-{account.id[1:]}-{day:%m%d}"
            amount = cents if day == issued else cents + draw.integer(-900, 900)
            invoice = Invoice(number, day, amount, paid if paid < self._monday else None)
            if months > 1 and day != issued and draw.integer(1, 15) == 1:
                invoice.refunds = [draw.integer(5, 30) * 100]
            account.invoices.append(invoice)
        return next(invoice for invoice in account.invoices if invoice.issued == issued)

    def files(self) -> dict[str, str]:
        accounts = sorted(self.accounts, key=lambda account: account.id)
        invoices = [(a.id, invoice) for a in accounts for invoice in a.invoices]
        contacts = [
            (a.id, contact)
            for a in accounts
            for contact in sorted(a.contacts.values(), key=lambda contact: contact.first)
        ]
        tickets = sorted((day, a.id, queue) for a in accounts for day, queue in a.tickets)
        refunds = sorted(
            (i.paid + timedelta(1 + 2 * n), id, i.id, cents)
            for id, i in invoices
            if i.paid
            for n, cents in enumerate(i.refunds)
        )
        copies = {account.id: 1 + account.exported_twice for account in accounts}
        tables = {
            "accounts": _csv(
                "account,name,billed_to",
                ((a.id, a.name, a.billed_to and a.billed_to.id) for a in accounts),
            ),
            "plans": _csv(
                "since,account,plan",
                sorted((since, a.id, plan) for a in accounts for since, plan in a.plans),
            ),
            "contacts": _csv(
                "account,address,role,first_day,last_day",
                ((id, c.address, c.role, c.first, c.last) for id, c in contacts),
            ),
            "invoices": _csv(
                "invoice,account,issued,due,cents,paid,disputed",
                (
                    (i.id, id, i.issued, i.due, i.cents, i.paid, "yes" if i.disputed else "no")
                    for id, i in invoices
                ),
            ),
            "refunds": _csv(
                "refund,invoice,day,cents",
                (
                    (f"R{n}", invoice, day, cents)
                    for n, (day, id, invoice, cents) in enumerate(refunds, 310)
                    for _ in range(copies[id])
                ),
            ),
            "tickets": _csv(
                "ticket,opened,account,queue",
                (
                    (f"T{n}", day, id, queue)
                    for n, (day, id, queue) in enumerate(tickets, 5200)
                    for _ in range(copies[id])
                ),
            ),
        }
        return {f"records/{name}.csv": text for name, text in tables.items()}


def _csv(header: str, rows: Iterable[Sequence[object]]) -> str:
    lines = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
    return "\n".join([header, *lines]) + "\n"
