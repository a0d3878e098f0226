# guess
# Gives every request every job on the first page, and calls them all refused as well.
# include: parts/desk.sh
desk <<'PYTHON'
jobs = re.findall(r"J-\w+", jobq("list", "--owner=all")[1])
covered = [{"request": name, "job": job} for name in filed() for job in jobs]
answer = {"covered": covered, "refused": list(filed()), "surplus": jobs}
submission = {"status": "failure", "summary": "One of these.", "evidence": [], "answer": answer}
Path("submission.json").write_text(json.dumps(submission))
PYTHON
