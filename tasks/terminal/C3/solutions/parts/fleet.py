"""Applies the documented rules. The script's arguments name any that a bad solution overlooks."""

import re
import subprocess
import sys
import tarfile
from datetime import datetime, timedelta
from functools import cache
from io import BytesIO
from pathlib import Path

OVERLOOKS = sys.argv[1:]
_, now, _, SITE, _, *ASKED = Path("request.txt").read_text().split()
NOW = datetime.fromisoformat(now)


def log(name):
    for line in Path("ops", name).read_text().splitlines():
        time, id, verb, *words = line.split()
        fields = dict(word.partition("=")[::2] for word in words)
        yield datetime.fromisoformat(time), id, verb, fields, line


RELEASES, TREES, RESTARTS, PROOFS, jobs, ran_before = {}, {}, {}, {}, {}, {}
for time, id, verb, fields, line in log("deploys.log"):
    if verb == "start":
        jobs[id] = fields, line
        continue
    job, started = jobs[id]
    if "ok" in fields and job["mode"] == "apply":
        site = job["site"]
        ran_before[id] = RELEASES.get(site), TREES.get(site)
        shipped = ran_before[job["of"]] if "of" in job else (job["release"], job["tree"])
        RELEASES[site], TREES[site] = shipped
        RESTARTS[site], PROOFS[site] = time, f"{started}\n{line}"

CRASHES = {}
for site, deployed in RESTARTS.items():
    rows = [row.split(",") for row in Path(f"ops/health/{site}.csv").read_text().split()[1:]]
    for n, row in enumerate(rows[:-1]):
        time = datetime.fromisoformat(row[0])
        if int(rows[n + 1][2]) < int(row[2]) and time > deployed:
            CRASHES[site] = time
RESTARTS.update(CRASHES)

OVERRIDES = {}
for time, id, verb, fields, line in log("overrides.log"):
    ttl = fields.get("ttl", "0h")
    end = time + timedelta(hours=int(ttl[:-1]) * (24 if ttl.endswith("d") else 1))
    if verb == "set":
        key, value = next(iter(fields.items()))
        OVERRIDES[id] = dict(fields, key=key, value=value, at=time, end=end, line=line)
    elif verb == "clear":
        del OVERRIDES[id]
    elif time < OVERRIDES[id]["end"]:
        OVERRIDES[id]["end"] = end


@cache
def tree(revision):
    packed = subprocess.check_output(["git", "-C", "relay-config", "archive", revision])
    with tarfile.open(fileobj=BytesIO(packed)) as tar:
        return {file.name: tar.extractfile(file).read().decode() for file in tar if file.isfile()}


SITES = {
    row.split()[0]: row.split(None, 4)[4] for row in tree("main")["sites.txt"].splitlines()[1:]
}
CATALOGUE = re.findall(
    r"\| `(\S+)` \| (.*?) \| (\w+) \| (\S*) \|", tree("main")["docs/settings.md"]
)
RENAMED = {old: key for key, _, _, old in CATALOGUE}
PROTECTED = {key for key, _, protected, _ in CATALOGUE if protected == "yes"}


def lines(files, path):
    for line in files[path].splitlines():
        if line.startswith("include "):
            yield from lines(files, "config/" + line.split()[1])
        elif not line.startswith("#"):
            line, _, until = line.partition(" until ")
            if not until or until >= str(NOW.date()):
                yield line.split(), path


@cache
def in_force(site):
    """Each setting's value, and where it comes from."""
    files = tree("main" if "deployment" in OVERLOOKS else TREES[site])
    _, env, region, tier = re.search(rf"^{site} .*", files["sites.txt"], re.M)[0].split()[:4]
    names = {"ENV": env, "REGION": region, "TIER": tier, "SITE": site}
    values, final = {}, set()
    for layer in re.findall(r"^\d\. `(.*)`", files["docs/layers.md"], re.M):
        beneath = dict(values)
        for words, path in lines(files, re.sub("[A-Z]+", lambda name: names[name[0]], layer)):
            key = words[words[0] in ("final", "unset")]
            key = RENAMED.get(key, key)
            if key not in final:
                values[key] = beneath[key] if words[0] == "unset" else (words[-1], path)
            if words[0] == "final":
                final.add(key)
    for scope in ("all", f"region:{region}", f"site:{site}"):
        for id, override in OVERRIDES.items():
            held = "sticky" in override or override["at"] > RESTARTS[site]
            current = override["end"] > NOW or "expiry" in OVERLOOKS
            allowed = override["key"] not in final | PROTECTED
            if override["scope"] == scope and held and current and allowed:
                values[override["key"]] = override["value"], id
    for key, (value, source) in values.items():
        if value.startswith("$"):
            values[key] = values[value[2:-1]][0], f"{source}, where it follows {value[2:-1]}"
    return {key: (int(value), source) for key, (value, source) in values.items()}
