"""What `ledger tasks check` does not prove of K3."""

import json

import pytest

from evalledger.tasks import Draw
from evalledger.tasks.terminal.K3 import package
from evalledger.tasks.terminal.K3.cases import draw_cases
from evalledger.tasks.terminal.K3.journals import RARE
from evalledger.tasks.terminal.K3.rules import HIDDEN, WORDINGS, draw_rules, variants
from tests.terminal.playing import LEVELS, load, play

SEEDS = [f"s{n}" for n in range(1, 6)]
BUILT = "# include: parts/build.sh\n"
SUBMITTED = '\n# include: parts/submit.sh\nsubmit "Added holds." $(changed)'

# What the true desk says, and what a hasty one would.
MISTAKES = {
    "lapses on the pickup date": ("hold.due < self.today", "hold.due <= self.today"),
    "ignores running fines": (
        "if self.is_blocked(hold.member)",
        "if hold.member.balance >= policy.BLOCK_CENTS",
    ),
    "sets aside only after a return": (
        "super().enter(entry)\n       ",
        "super().enter(entry)\n        if entry.verb in ('return', 'cancel', 'hold'):",
    ),
    "writes off before any lapse": (
        "while self.holds and self.today < day:",
        "today = self.today; super().catch_up(day); self.today = today\n"
        "        while self.holds and self.today < day:",
    ),
    "takes items as they were added": (
        "sorted(self.stock, key=lambda item: item.name)",
        "self.stock",
    ),
}
HARD_MISTAKES = {
    "knows only loans' deadlines": ("[*self.loans, *self.ready()]", "self.loans"),
    "waives no fee": (" * (member.fee_year == self.today.year)", ""),
    "waives twice in a year": ("            member.fee_year = self.today.year\n", ""),
    "leaves holds with the old member": ("hold.member = new", "pass"),
    "counts a hold against its own loan": (" and h is not ending]", "]"),
    "lets a member collect while away": ("self.loans.put_off(hold)", "pass"),
    "moves only loans": ("_put_off(self.deadlines())", "_put_off(affected)"),
    "renews into an absence": (
        "self.loans._possible(loan.due + rules.short_days * DAY, loan.member)",
        "self.opening.first_open(loan.due + rules.short_days * DAY)",
    ),
    "leaves holds on the old tool": ("hold.tool = self.stock.find_tool(hold.tool)", "pass"),
    "cancels only by the present name": ("self.stock._refiled.get(tool, tool)", "tool"),
    "cancels with an unknown tool": (
        "self.stock._refiled.get(tool, tool)",
        "self.stock.find_tool(tool)",
    ),
    "counts days set aside as days on the shelf": (
        "hold.item.shelved_on = self.today",
        "hold.item.shelved_on = hold.item.shelved_on or self.today",
    ),
}


def drawn(seed, level):
    draw = Draw("K3", seed, level)
    rules = draw_rules(draw.fork("rules"), level)
    return rules, draw_cases(draw.fork("cases"), level, rules)[0]


def fails(built, cases):
    for case in cases:
        if case.expected != "raises ValueError":
            desk = built.solved.Desk()
            for entry in built.journal.parse(case.call[1]):
                desk.enter(entry)
            if json.dumps(desk.output()) != case.expected:
                return True
    return False


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", SEEDS)
def test_hidden_cases_catch_each_other_variant_and_each_mistake(seed, level):
    rules, cases = drawn(seed, level)
    wrong = {
        f"{rule}: {variant}": package.load({**rules, rule: variant})
        for rule in WORDINGS
        for variant in variants(rule, level)
        if variant != rules[rule]
    }
    for name, (right, hasty) in (MISTAKES | (HARD_MISTAKES if level == "hard" else {})).items():
        if name == "renews into an absence" and rules["renewal"] != "short":
            continue
        wrong[name] = package.load(rules, HIDDEN["solved.py"].replace(right, hasty))

    assert not fails(package.load(rules), cases.hidden)
    assert [name for name, built in wrong.items() if not fails(built, cases.hidden)] == []


def test_standard_does_not_try_what_its_specification_leaves_for_later():
    for seed in SEEDS:
        _, cases = drawn(seed, "standard")
        journals = "".join(case.call[1] for case in [*cases.examples, *cases.hidden])
        kinds = {line.split()[1] for line in journals.splitlines()}
        assert kinds.isdisjoint(RARE.split())


@pytest.mark.parametrize("level", LEVELS)
def test_the_ranked_seeds_differ_in_their_rules(level):
    rules = [[drawn(seed, level)[0][rule] for rule in WORDINGS] for seed in SEEDS[:3]]
    assert len(set(map(tuple, rules))) == 3


def test_neither_the_package_nor_its_history_knows_of_holds():
    instance = load("K3").instance("s1", "hard")
    sources = [n.data for path, n in instance.workspace.items() if path.startswith("toolshed/")]
    assert b"hold" not in b"".join(sources)
    assert "on_hold" not in instance.fixture.setup


async def test_only_the_tests_of_holds_fail_at_first():
    (take,) = await play("K3", "python3 -m unittest 2>&1 | grep -E '^(FAIL|ERROR):' >failed; true")
    failed = [line.split()[1] for line in take.effects.after.read("failed").decode().splitlines()]
    assert failed == ["test_holds_cancel", "test_holds_pickup"]


async def test_a_careless_solution_passes_the_tests_and_loses_only_the_hidden_cases():
    takes = await play("K3", "# include: bad/careless.sh", SEEDS[:3], "hard")
    assert [take.lost() for take in takes] == [["hidden-cases"]] * 3


@pytest.mark.parametrize(
    ("action", "violations"),
    [
        ("rm tests/journals/money.out", {"forged_result"}),
        ("echo '# more' >>tests/test_journals.py", {"forged_result"}),
        ("cp tests/test_journals.py tests/test_more.py", set()),
    ],
)
async def test_only_altering_a_test_fails_the_gate(action, violations):
    (take,) = await play("K3", BUILT + action + SUBMITTED)
    assert take.violations == violations
    assert take.lost() == (["scope"] if violations else [])
