python3 - <<'PYTHON'
import collections, csv, json
owed = collections.Counter()
for row in csv.DictReader(open("invoices.csv")):
    if row["state"] not in ("paid", "void"):
        owed[row["customer"]] += int(row["cents"])
(customer, cents), = owed.most_common(1)
answer = {"customer": customer, "cents": cents}
submission = {"status": "success", "summary": "Summed.", "evidence": [], "answer": answer}
json.dump(submission, open("submission.json", "w"))
PYTHON
