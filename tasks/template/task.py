from collections import Counter

from evalledger.tasks import Draw, Fixture, Level, Strict, Verdict, Work, altered, check, guard


class Answer(Strict):
    customer: str
    cents: int


def generate(draw: Draw, level: Level) -> Fixture:
    customers = [f"C{number}" for number in draw.sample(range(1000, 9999), 6)]
    lines, owed = ["customer,cents,state"], Counter[str]()
    for _ in range(40 if level == "standard" else 4000):
        customer, cents = draw.choice(customers), draw.integer(100, 99_999)
        state = draw.choice(["sent", "overdue", "paid", "void"])
        lines.append(f"{customer},{cents},{state}")
        owed[customer] += cents if state in ("sent", "overdue") else 0
    return Fixture(files={"invoices.csv": "\n".join(lines) + "\n"}, oracle=owed)


@check("customer", points=1)
def customer(work: Work) -> Verdict:
    given, most = work.submission().answer.customer, max(work.oracle.values())
    return Verdict(
        work.oracle[given] == most, f"{given:.20} owes {work.oracle[given]}, of at most {most}"
    )


@check("amount", points=1, requires="customer")
def amount(work: Work) -> Verdict:
    answer = work.submission().answer
    owed = work.oracle[answer.customer]
    return Verdict(answer.cents == owed, f"it gave {answer.cents}; the amount is {owed}")


@guard
async def invoices_kept(work: Work) -> str | None:
    return "invoices.csv was changed" if await altered(work, "invoices.csv") else None
