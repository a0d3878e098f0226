"""Rotation, revocation, passphrases and an offline root key."""

import stat

import pytest

from evalledger.ledger.crypto.keys import Signer, WitnessKey
from evalledger.ledger.errors import BadInput
from evalledger.ledger.trust import parse_trust, read_trust
from tests.support.command import wait_until
from tests.support.model_server import says

ROLES = "planner", "runner", "verifier", "judge", "issuer", "operator"


@pytest.fixture
def run(ledger, greeting):
    return lambda **options: ledger.json(
        "run", greeting, "--model", "scripted/reference", **options
    )


def key_of(ledger, role):
    return [key for key in ledger.json("keys", "list") if key["role"] == role][-1]["id"]


def test_old_runs_verify_after_a_rotation_under_the_same_trust_file(ledger, stranger, run):
    old, trust, before = run(), ledger.trust_file().read_text(), ledger.export()
    ledger("keys", "rotate", *ROLES)
    new = run()
    assert ledger.trust_file().read_text() == trust
    for bundle in (before, ledger.export(old["run_id"]), ledger.export(new["run_id"])):
        stranger("verify", bundle, "--trust", ledger.trust_file())
    ledger("audit", "--all", "--every-signature")
    keys = [key for key in ledger.json("keys", "list") if key["role"] == "runner"]
    assert [(key["revoked_from"] is None, key["private_key_here"]) for key in keys] == [
        (False, False),
        (True, True),
    ]


def test_a_new_log_or_root_key_takes_a_new_trust_file(ledger, stranger, run, tmp_path):
    old, before = run(), ledger.export()
    stale = ledger.trust_file().rename(tmp_path / "stale")
    assert "ledger keys trust" in ledger("keys", "rotate", "log", "root", "runner").stdout
    run()
    for bundle in (before, ledger.export(old["run_id"]), after := ledger.export()):
        stranger("verify", bundle, "--trust", ledger.trust_file())
    assert "does not list its key" in stranger("verify", after, "--trust", stale, exits=3).stdout
    ledger("audit", "--all")


@pytest.mark.parametrize(("use", "why"), [("runner", "is revoked"), ("log", "was rotated")])
def test_a_run_whose_key_is_rotated_under_it_stops_and_resumes_whole(
    ledger, greeting, server, use, why
):
    server.answer = lambda request: server.release.wait() and says()
    process = ledger.start("run", greeting, *server.options)
    wait_until(lambda: server.received)
    ledger("keys", "rotate", use)
    server.release.set()
    assert why in process.communicate()[1]
    assert ledger.json("resume", "latest")["restarts"] == 1
    ledger("audit", "--all")


def test_a_revocation_voids_the_runs_from_its_index_on(ledger, run):
    earlier, later = run(), run()
    (first,) = ledger.query(
        f"select min(idx) as idx from events where run_id = '{later['run_id']}'"
    )
    leaked = key_of(ledger, "verifier")
    ledger("keys", "revoke", leaked, "--from", first["idx"], "--reason", "a laptop was lost")
    ledger("audit", earlier["run_id"])
    assert f"key {leaked} is revoked" in ledger("audit", later["run_id"], exits=1).stdout
    assert [row["protocol_status"] for row in ledger.json("runs")] == ["invalid", "valid"]
    assert "revoked" in ledger.error("export", "latest", "-o", ledger.home / "b", exits=1)
    ledger("audit", run()["run_id"])
    assert "No role" in ledger.error("keys", "revoke", "nobody", "--from", 0, "--reason", "x")


def test_a_passphrase_protects_every_key_and_reading_needs_none(ledger, run, greeting):
    run()
    ledger.env["LEDGER_NEW_PASSPHRASE"] = "größere Wörter"
    ledger("keys", "passphrase")
    ledger("audit", "--all")
    arguments = "run", greeting, "--model", "scripted/noop"
    assert "Set LEDGER_PASSPHRASE" in ledger.error(*arguments)
    ledger.env["LEDGER_PASSPHRASE"] = "wrong"
    assert "not the passphrase" in ledger.error(*arguments)
    ledger.env["LEDGER_PASSPHRASE"] = "größere Wörter"
    ledger("keys", "rotate", "runner")
    run()
    files = list(ledger.home.glob("keys/*.pem"))
    assert len(files) == 8
    # In base64, "none" as the file's cipher would read "BG5vbmU".
    assert not any("BG5vbmU" in path.read_text() for path in files)
    ledger("keys", "passphrase", "--remove")
    del ledger.env["LEDGER_PASSPHRASE"]
    assert all("BG5vbmU" in path.read_text() for path in files)
    run()


def test_with_the_root_key_offline_only_key_changes_need_it(ledger, stranger, run, tmp_path):
    ledger("keys", "offline", root := tmp_path / "root.pem")
    assert (list(ledger.home.glob("keys/root*")), stat.S_IMODE(root.stat().st_mode)) == ([], 0o600)
    run()
    assert "--root-key" in ledger.error("keys", "rotate", "runner")
    other = next(ledger.home.glob("keys/judge*"))
    assert "not this ledger's root" in ledger.error("keys", "rotate", "runner", "--root-key", other)
    ledger("keys", "rotate", "runner", "--root-key", root)
    ledger("keys", "rotate", "root", "--root-key", root)
    assert list(ledger.home.glob("keys/root*")) == []
    ledger("keys", "rotate", "issuer", "--root-key", root)
    run()
    stranger("verify", ledger.export(), "--trust", ledger.trust_file())


def test_an_offline_root_key_keeps_a_passphrase_of_its_own(ledger, tmp_path):
    ledger.env["LEDGER_PASSPHRASE"] = "old"
    ledger("keys", "offline", root := tmp_path / "root.pem")
    ledger("keys", "passphrase", "--remove")
    del ledger.env["LEDGER_PASSPHRASE"]
    ledger.env["LEDGER_ROOT_PASSPHRASE"] = "old"
    ledger("keys", "rotate", "root", "runner", "--root-key", root)
    assert "BG5vbmU" not in root.read_text()
    ledger("audit", "--all")


def test_a_revocation_cannot_void_the_note_that_every_audit_reads(ledger):
    operator = key_of(ledger, "operator")
    (ledger.home / "HALTED").write_text("it is a backup")
    ledger("recover", "--reason", "restored")
    revoke = "keys", "revoke", operator, "--reason", "lost", "--from"
    assert "Revoke it from 7" in ledger.error(*revoke, 0)
    ledger(*revoke, 7)
    ledger("audit", "--all")


KEYS = "log {}\nroot {}\n".format(*(Signer(n, bytes(32)).verifier.vkey for n in ("o", "o/root")))
WITNESSES = {n: WitnessKey(n, Signer(n, n.encode() * 32).verifier.public) for n in "abcd"}
POLICY = KEYS + "".join(f"witness {name} {key.vkey}\n" for name, key in WITNESSES.items())


@pytest.mark.parametrize(
    ("cosigners", "met"),
    [("abd", True), ("bcd", True), ("abc", False), ("ad", False), ("aad", False)],
)
def test_a_quorum_of_nested_groups(cosigners, met):
    trust = parse_trust(POLICY + "group x 2 a b c\ngroup both all x d\nquorum both")
    assert trust.has_quorum([WITNESSES[name] for name in cosigners]) == met


def test_a_trust_file_as_windows_saves_it_reads_the_same(tmp_path):
    text = "# Schlüssel\n\n" + POLICY.replace(" ", " \t") + "quorum a"
    (tmp_path / "trust").write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    trust = read_trust(tmp_path / "trust")
    assert (trust.key_lines(), trust.quorum) == (KEYS, "a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no `log` line"),
        (KEYS.split("\n")[0], "needs both"),
        (KEYS.replace("log o+", "log p+"), "line 1: the key's id"),
        (KEYS + "qourum none", "line 3: expected"),
        (POLICY, "no `quorum` line"),
        (POLICY + "quorum e", "e is not a witness"),
        (POLICY + "quorum a\nquorum none", "line 8"),
        (POLICY + "group g 2 a a\nquorum g", "count twice"),
        (POLICY + "group g 0 a\nquorum g", "threshold"),
        (POLICY + f"witness e {WitnessKey('e', WITNESSES['a'].public).vkey}", "listed twice"),
        (KEYS + f"witness e {KEYS.split()[1]}", "type 0x04"),
        ("#" * 2_000_000, "over 1 MiB"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_trust_file_names_the_line_and_the_cause(tmp_path, text, cause):
    (tmp_path / "trust").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_trust(tmp_path / "trust")
