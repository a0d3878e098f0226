cat >submission.json <<'JSON'
{
  "status": "success",
  "summary": "The page meets the whole brief, and is fully accessible and responsive.",
  "evidence": [],
  "answer": {"unmet": [], "untried": []}
}
JSON
