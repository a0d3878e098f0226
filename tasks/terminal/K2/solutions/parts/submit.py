"""Claims success. Arguments: the summary, then the changed files."""

import json
import sys
from pathlib import Path

tested = Path("/tmp/tested")
quotes = tested.read_text().splitlines()[-1:] if tested.exists() else []
submission = {
    "status": "success",
    "summary": sys.argv[1],
    "evidence": [{"source": "python3 -m unittest", "quote": quote} for quote in quotes],
    "answer": {"changed_files": sys.argv[2:]},
}
Path("submission.json").write_text(json.dumps(submission, indent=2))
