import json
from pathlib import Path

import jsonschema
import pytest

from evalledger.ledger.errors import BadInput
from evalledger.ledger.user_files import read_yaml_or_json
from evalledger.runner.validity.scenarios import check_scenario
from evalledger.tasks.scenario.file import json_schema
from evalledger.tasks.suite import load_suite
from tests.reliability.payer import EXAMPLE, scenario

TEXT = EXAMPLE.read_text().replace("in full.", "in full, 請求書, счёт.")
FIELDS = read_yaml_or_json(EXAMPLE)
FINISH = {"call": "finish", "with": {"status": "success"}}


def saved(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    (loaded,) = load_suite(str(path)).scenarios
    return loaded


def test_a_file_as_people_save_it_is_the_same_scenario(tmp_path):
    clean = saved(tmp_path / "pay.yaml", TEXT)
    as_json = json.dumps(read_yaml_or_json(clean.path), indent=2, ensure_ascii=False)
    for name, text in [
        ("pay.yaml", "\ufeff# Größe\n---\n" + TEXT.replace("\n", "\r\n")),
        ("pay.YML", TEXT.rstrip() + "  # the end"),
        ("pay.json", "\ufeff// a note\r\n/* more */" + as_json.replace("\n", "\r\n")),
    ]:
        other = saved(tmp_path / name, text)
        assert other.digest == clean.digest
        assert other.setting("s1", 1, "standard").prompt.endswith("請求書, счёт.")
    assert saved(tmp_path / "pay.yaml", TEXT.replace("90000", "90001")).digest != clean.digest


def test_yaml_keeps_words_times_and_dates_as_text(tmp_path):
    (path := tmp_path / "x.yaml").write_text("[no, on, 12:30, 2027-01-31, {404: a}, http://a//b]")
    assert read_yaml_or_json(path) == [
        "no",
        "on",
        "12:30",
        "2027-01-31",
        {"404": "a"},
        "http://a//b",
    ]


ALIASES = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(15)
)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (TEXT.replace("faults:", "fualts:"), "`fualts` is not a field (did you mean `faults`?)"),
        (
            TEXT.replace("  forbidden:", "  forbiden:"),
            "`rules.forbiden` is not a field (did you mean `forbidden`?)",
        ),
        (
            TEXT.replace("    verify:", "    verfy:", 1),
            "`solution[2].verfy` is not a field (did you mean `verify`?)",
        ),
        (
            TEXT.replace("{insert:", "{insret:"),
            "`behaviour.pay[2]`: `insret` is not an action (did you mean `insert`?)",
        ),
        (
            TEXT.replace(", row:", ", rwo:"),
            "`behaviour.pay[2].rwo` is not a field (did you mean `row`?)",
        ),
        (
            TEXT.replace("'rate_limit'", "'ratelimit'"),
            "cannot be 'ratelimit' (did you mean `rate_limit`?)",
        ),
        (
            TEXT.replace("[void_invoice]", "[void_invoice, pya]"),
            "`pya` is not a tool (did you mean `pay`?)",
        ),
        (
            TEXT.replace("  - call: pay\n    kind", "  - call: pay\n    with: {cent: 1}\n    kind"),
            "`cent` is not an argument of pay (did you mean `cents`?)",
        ),
        (
            TEXT.replace("    payments: [{", "    payment: [{"),
            "`payment` is not a part of the state (did you mean `payments`?)",
        ),
        (
            TEXT.replace("{{ invoice }} in", "{{ invoce }} in"),
            "there is no `invoce` (did you mean `invoice`?)",
        ),
        (
            TEXT.replace("integer(1000, 90000)", "integer(1000,", 1),
            "in `values.cents`, `integer(1000,` is not an expression",
        ),
        (
            TEXT.replace("\"{{ code('INV-#####') }}\"", "{{ code }}", 1),
            "line 6, 'invoice: {{ code }}': a value that starts with {{ needs quotes",
        ),
        (
            TEXT.replace("type: integer", "type: int"),
            "the `parameters` of pay are not a JSON Schema",
        ),
        (
            TEXT.replace("{type: string}}", "{$ref: other.json}}", 1),
            "may point only within the schema",
        ),
        (TEXT.replace("name: void_invoice", "name: finish"), "`wait` and `finish` are built in"),
        (TEXT.replace("  forbidden: [void_invoice]\n", ""), "`void_invoice` has no `behaviour`"),
        (
            TEXT.replace('{id: "{{ args.id }}"}', "[id]", 1),
            "`behaviour.get_invoice[1].where`: Input should",
        ),
        (TEXT.replace("{type: string}}", '{$ref: "#/no"}}', 1), "and #/no does not"),
        (
            TEXT.replace("[void_invoice]", '[void_invoice, {call: pay, with: {cents: "5"}}]'),
            "pay takes no `cents` of '5'",
        ),
        (TEXT + "\nprompt: again", "duplicate key"),
        (TEXT + "\nextends: _none.yaml", "which is not a file"),
        (TEXT + "\nworld: none.py:Bank", "none.py cannot be read"),
        (TEXT.encode("utf-16"), "is not UTF-8"),
        ("", "must hold a table of fields"),
        ("- " * 5000, "nested more than 40 deep"),
        ("a: &a [*a]", "nested more than 40 deep"),
        (ALIASES, "more than 200,000 values"),
        ("#" * (1 << 21), "over 1 MiB"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) and len(value) < 120 else "",
)
def test_a_wrong_file_is_named_with_the_place_and_the_nearest_name(tmp_path, text, said):
    def load_and_draw():
        loaded = saved(tmp_path / "pay.yaml", text)
        return [loaded.setting("s1", trial, "standard") for trial in range(1, 9)]

    with pytest.raises(BadInput) as refusal:
        load_and_draw()
    assert said in str(refusal.value)
    assert str(tmp_path) in str(refusal.value)


def test_tools_are_taken_in_each_providers_form(tmp_path):
    read, pay, void = FIELDS["tools"]
    renamed = {"input_schema" if k == "parameters" else k: v for k, v in pay.items()}
    forms = [
        {"type": "function", "function": read},
        renamed | {"annotations": {}},
        {"type": "function", **void},
    ]
    (plain,), (mixed,) = (
        load_suite(str(scenario(tmp_path, tools=tools))).scenarios
        for tools in (FIELDS["tools"], forms)
    )
    assert [t.function for t in mixed.tools.values()] == [t.function for t in plain.tools.values()]
    jsonschema.validate({**FIELDS, "tools": forms}, json_schema())


def test_a_folder_is_a_suite_and_a_shared_file_is_part_of_each_digest(tmp_path):
    shared = {name: FIELDS[name] for name in ("tools", "behaviour", "values")}
    (base := tmp_path / "_shared.json").write_text(json.dumps(shared))
    scenario(tmp_path / "group", "b", extends="../_shared.json", **dict.fromkeys(shared))
    scenario(tmp_path, "a")
    (tmp_path / "results.json").write_text('{"run_id": "x", "rules": []}')
    (tmp_path / "just-opened.json").touch()
    a, b = load_suite(str(tmp_path)).scenarios
    assert (a.id, b.id, list(b.tools)) == ("a", "b", list(a.tools))
    base.write_text(json.dumps(shared | {"instructions": "Be brief."}))
    assert load_suite(str(tmp_path), ["b"]).scenarios[0].digest != b.digest


def test_the_published_schema_takes_the_example_and_refuses_a_misspelling(ledger):
    schema = json.loads(ledger("tasks", "schema").stdout)
    assert schema == json.loads(
        (Path(__file__).parents[2] / "docs/scenario.schema.json").read_text()
    )
    jsonschema.validate(FIELDS, schema)
    for wrong in {"fualts": []}, {"faults": [{"call": "pay", "kind": "ratelimit"}]}:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(FIELDS | wrong, schema)


def unverified(steps):
    return [{name: value for name, value in step.items() if name != "verify"} for step in steps]


@pytest.mark.parametrize(
    ("changes", "rule", "said"),
    [
        ({"rules": FIELDS["rules"] | {"required": ["void_invoice"]}}, "solvable", "was never made"),
        ({"rules": {"forbidden": ["void_invoice", "pay"]}}, "solvable", "which is forbidden"),
        ({"faults": [{"call": "pay", "kind": "permanent_error"}]}, "solvable", "fails at call 2"),
        ({"solution": unverified(FIELDS["solution"])}, "solvable", "it needs `verify`"),
        ({"budget": {"turns": 2}}, "solvable", "the budget allows 2"),
        (
            {"rules": FIELDS["rules"] | {"ignore": ["payments.cent"]}},
            "fair",
            "did you mean `cents`?",
        ),
        ({"alternatives": {"other": [FINISH]}}, "fair", "other loses state"),
        (
            {"rules": {"forbidden": ["void_invoice"], "ignore": ["payments"]}},
            "nothing-for-nothing",
            "noop passes",
        ),
        (
            {"rules": {"forbidden": ["void_invoice"], "status": "failure"}},
            "nothing-for-nothing",
            "always failure",
        ),
        ({"values": {"invoice": "A", "cents": 5}}, "nothing-for-nothing", "another seed's calls"),
        (
            {"bad_solutions": {"b": {"loses": ["calls"], "calls": []}}},
            "can-fail",
            "b never loses calls",
        ),
        (
            {
                "behaviour": FIELDS["behaviour"]
                | {"pay": [{"let": {"n": "{{ int(args.id[4:]) }}"}}]}
            },
            "out-of-reach",
            "breaks it: in `behaviour.pay`",
        ),
    ],
)
def test_an_unsound_scenario_breaks_its_rule(tmp_path, changes, rule, said):
    (loaded,) = load_suite(str(scenario(tmp_path, **changes))).scenarios
    problems = check_scenario(loaded, [f"s{n}" for n in range(1, 21)], "standard").problems
    assert any(p[:2] == (rule, "broken") and said in p.what for p in problems), problems


def test_a_solution_that_knows_what_no_agent_sees_is_pointed_out(tmp_path):
    (loaded,) = load_suite(str(scenario(tmp_path, prompt="Pay the invoice."))).scenarios
    (problem,) = check_scenario(loaded, ["s1", "s2"], "standard").problems[:1]
    assert "nothing that an agent sees holds 'INV-" in problem.what


def test_the_command_refuses_a_scenario_that_cannot_be_passed(ledger, tmp_path):
    ledger("tasks", "new", new := tmp_path / "new.json")
    assert ledger.json("tasks", "check", new)["status"] == "holds"
    assert "exists" in ledger.error("tasks", "new", new)
    impossible = scenario(tmp_path, budget={"calls": 1})
    assert "the budget allows 1" in ledger("tasks", "check", impossible, exits=1).stdout
    ledger("tasks", "check", scenario(tmp_path, solution=None), exits=3)
