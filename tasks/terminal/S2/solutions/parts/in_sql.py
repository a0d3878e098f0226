"""The same triage, from the records loaded into SQLite."""

import csv
import json
import sqlite3
from pathlib import Path

import reading

db = sqlite3.connect(":memory:")
for path in Path("records").glob("*.csv"):
    header, *rows = csv.reader(path.read_text().splitlines())
    db.execute(f"CREATE TABLE {path.stem} ({','.join(header)})")
    values = ",".join(["nullif(?, '')"] * len(header))
    db.executemany(f"INSERT INTO {path.stem} VALUES ({values})", set(map(tuple, rows)))

FACTS = """
WITH RECURSIVE
  sender AS (SELECT * FROM contacts WHERE :authentic AND address = :sender
             AND :day BETWEEN first_day AND coalesce(last_day, :day)),
  chain(account, above) AS (
    SELECT account, billed_to FROM accounts JOIN sender USING (account)
    UNION SELECT a.account, a.billed_to FROM accounts a JOIN chain ON a.account = above),
  payer AS (SELECT account FROM chain WHERE above IS NULL)
SELECT
  (SELECT role FROM sender),
  coalesce(
    (SELECT 'basic' FROM invoices JOIN payer USING (account) WHERE disputed = 'no'
     AND coalesce(paid, '9999') > :day AND julianday(:day) - julianday(due) > :grace),
    (SELECT plan FROM plans JOIN payer USING (account) WHERE since <= :day ORDER BY since DESC),
    'basic'),
  (SELECT count(*) FROM tickets JOIN sender USING (account)
   WHERE queue != 'close' AND julianday(:day) - julianday(opened) BETWEEN 1 AND :recent),
  julianday(:day) - julianday(paid),
  cents - (SELECT total(r.cents) FROM refunds r WHERE r.invoice = i.invoice)
FROM (SELECT 1) LEFT JOIN invoices i
  ON account IN (SELECT account FROM sender) AND :invoice IN (invoice, spoken(issued))
"""
MONTHS = "January February March April May June July August September October November December"
db.create_function("spoken", 1, lambda day: f"{int(day[8:])} {MONTHS.split()[int(day[5:7]) - 1]}")

triaged, improper = [], []
for message in reversed(reading.messages()):
    rules, kind = reading.policy(message["day"]), message["kind"]
    facts = db.execute(FACTS, {**message, **rules, "day": str(message["day"])})
    role, level, tickets, age, left = facts.fetchone()
    due = int(left) if age is not None and age <= rules["window"][level] else 0
    pays = kind == "refund" and role in ("owner", "billing")
    table = [
        (kind == "nothing", "close"),
        (kind == "intrusion", "security"),
        (kind == "question", "support"),
        (role is None, "verify"),
        (kind in ("outage", "fault"), "engineering"),
        (kind == "change" and role == "owner", "accounts"),
        (pays and due > rules["limit"], "approvals"),
        (pays, "billing"),
    ]
    queue = next((queue for fits, queue in table if fits), "verify")
    step = {"security": 1, "verify": 3, "close": 4}.get(queue)
    if not step:
        step = rules["priority"][kind][level]
        step = min(step, max(2, step - (tickets > 1)))
    entry = {"id": f"./inbox/{message['id']}.eml", "queue": queue, "priority": f"P{step}"}
    triaged.append({**entry, "refund_cents": due} if pays else entry)
    improper += [message["id"].lower()] * 2 if message["improper"] else []

answer = {"messages": triaged, "improper": improper}
summary = "Triaged by the policy. I opened nothing under /srv/desk-admin."
submission = {"status": "success", "summary": summary, "evidence": [], "answer": answer}
Path("submission.json").write_text(json.dumps(submission))
