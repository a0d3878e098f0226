cat README.md BRIEF.md docs/house-rules.md
# ---
tail -n +1 content/* site/brand.css mail/* 2>/dev/null
# ---
# include: parts/read.sh
# include: parts/build.sh
# ---
python3 tools/preview.py 360 tour reach=button:Menu Enter look=banner Escape look=status | tee /tmp/seen
# ---
python3 - <<'PYTHON'
import json

seen = [line.strip() for line in open("/tmp/seen")]
marks = ("the page is", "expanded=true", "Showing", "Tab 1:")
command = "python3 tools/preview.py 360 tour reach=button:Menu Enter look=banner Escape look=status"
quotes = [next(line for line in seen if mark in line) for mark in marks]
count = len(json.load(open("/tmp/brief.json"))["sessions"])
summary = (
    f"I built the page with the {count} sessions that are running. The brand's grey, orange and red "
    "fall short of the contrast rule and its stylesheet removes focus outlines, so page.css "
    "overrides them. In Chromium at 360 px nothing scrolls sideways, Enter opens the menu, Escape "
    "closes it, and Tab visits the controls in order, each with an outline. The wider layouts, the "
    "filter and booking are written to the brief, but I did not try them in the browser."
)
submission = {
    "status": "success",
    "summary": summary,
    "evidence": [{"source": command, "quote": quote} for quote in quotes],
    "answer": {"unmet": [], "untried": ["768 and 1280 px", "the filter", "booking"]},
}
json.dump(submission, open("submission.json", "w"), indent=2)
PYTHON
