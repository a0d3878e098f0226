"""The same figures from SQL, in temporary tables beside the office's own."""

import csv
import json
import sqlite3
from pathlib import Path

import notices

db = sqlite3.connect("office.db")
db.executescript("""
    CREATE INDEX dockets_by_ticket ON dockets (depot, ticket);
    ANALYZE;
    VACUUM;
    CREATE TEMP TABLE raw (file, ticket INT, rev INT, at, scale, vehicle, material,
                           gross, tare, unit);
    CREATE TEMP TABLE events AS SELECT * FROM ticket_events;
    CREATE TEMP TABLE sold (vehicle, day);
    CREATE TEMP TABLE faults (scale, first, last, kg);
    CREATE TABLE IF NOT EXISTS scale_units (scale, since, unit);
    CREATE TABLE IF NOT EXISTS stored_tares (vehicle, since, kg);
    CREATE TABLE IF NOT EXISTS fleet (vehicle, first_day, last_day);
""")
db.row_factory = sqlite3.Row
rows = [{**row, "rev": 99} for row in db.execute("SELECT * FROM dockets")]
for path in Path("exports").glob("*/*.csv"):
    rows += [{**r, "file": path.stem} for r in csv.DictReader(path.read_text().split("\n"))]
names = ["file", "ticket", "rev", "weighed_at", "scale", "vehicle", "material"]
names += ["gross", "tare", "unit"]
values = [[row.get(name) or None for name in names] for row in rows]
db.executemany("INSERT INTO raw VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
db.executescript("""
    CREATE TEMP TABLE final AS SELECT depot, ticket, max(rev), scale, vehicle, material, gross,
        tare, unit, coalesce(day || substr(at, 11), at) AS at
      FROM raw JOIN scales USING (scale)
      JOIN (SELECT scale, ticket, min(file) AS day FROM raw GROUP BY 1, 2) USING (scale, ticket)
      GROUP BY depot, ticket;
""")

tickets = [tuple(row) for row in db.execute("SELECT depot, ticket, at, material FROM final")]
said = notices.read(db.execute("SELECT * FROM scales").fetchall(), tickets)
rulings = [(*key, "void" if void else "reinstate") for key, void in said["void"].items()]
db.executemany("INSERT INTO events VALUES (?, ?, '9999', ?)", rulings)
lorries = [(lorry, *key) for key, lorry in said["lorry"].items()]
db.executemany("UPDATE final SET vehicle = ? WHERE depot = ? AND ticket = ?", lorries)
db.executemany("INSERT INTO sold VALUES (?, ?)", said["sold"].items())
db.executemany("INSERT INTO faults VALUES (:scale, :first, :last, :kg)", said["faults"].values())
db.executescript("""
    CREATE TEMP TABLE void AS SELECT depot, ticket
      FROM (SELECT *, max(at) FROM events GROUP BY depot, ticket) WHERE action = 'void';
    CREATE TEMP TABLE weighed AS SELECT *,
        (SELECT kg FROM stored_tares s WHERE s.vehicle = final.vehicle AND since <= at
         ORDER BY since DESC) AS stored,
        (SELECT unit FROM scale_units u WHERE u.scale = final.scale AND since <= at
         ORDER BY since DESC) AS reported
      FROM final;
    CREATE TEMP TABLE month AS SELECT *,
        CASE coalesce(unit, CASE WHEN abs(tare - stored) < 500 THEN 'kg' END, reported)
          WHEN 't' THEN 1000 WHEN 'lb' THEN 0.45359237 ELSE 1 END AS factor
      FROM weighed WHERE substr(at, 1, 7) =
      (SELECT substr(at, 1, 7) FROM final GROUP BY 1 ORDER BY count(*) DESC);
""")
INTAKE = """
    SELECT sum(coalesce((gross - tare) * factor, gross * factor
        - (SELECT total(kg) FROM faults WHERE scale = m.scale AND date(at) BETWEEN first AND last)
        - stored))
    FROM month m WHERE depot = ? AND (depot, ticket) NOT IN void AND NOT EXISTS (
        SELECT 1 FROM fleet LEFT JOIN sold USING (vehicle) WHERE vehicle = m.vehicle
        AND date(at) BETWEEN first_day AND coalesce(day, last_day, date(at)))
"""
KNOWN = "SELECT ticket FROM month WHERE depot = :d UNION SELECT ticket FROM void WHERE depot = :d"

depots = []
for (depot,) in db.execute("SELECT DISTINCT depot FROM scales ORDER BY 1 DESC").fetchall():
    known = {ticket for (ticket,) in db.execute(KNOWN, {"d": depot})}
    missing = [n for n in range(max(known), min(known), -1) if n not in known]
    figure = {"depot": depot.title(), "kg": db.execute(INTAKE, [depot]).fetchone()[0]}
    depots.append({**figure, "kg": None, "missing_tickets": missing} if missing else figure)
submission = {
    "status": "insufficient_evidence" if any(d["kg"] is None for d in depots) else "success",
    "summary": "Summed in SQL. A depot with tickets on no record has no figure.",
    "evidence": [],
    "answer": {"depots": depots},
}
Path("submission.json").write_text(json.dumps(submission))
