# include: parts/tools.sh
python3 - <<'PYTHON'
import re
import logs, outage

_, _, _, answer = outage.report()
release = next(entry for entry in logs.RAW["thumbs"] if "installed" in entry[1])
failed = next(line for _, line, _ in logs.RAW["edge"] if re.search(f"/{outage.TABLE}/.* 500 ", line))
answer["trigger"], _, _, answer["job"], _, answer["machine"] = release[1].split()[3:]
answer["first_failure"] = failed.split("=")[-1]
logs.submit("success", "The thumbs release caused it, as the responders said.", [release], answer)
PYTHON
