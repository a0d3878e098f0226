"""Checks what the notes say. The cues stand in for reading the prose."""

import re
from pathlib import Path

from fleet import CATALOGUE, RELEASES, SITES, in_force

NOT_ABOUT_NOW = (
    "long time ago|During last|is to set|ever doubles|called for [^\\d]|request,|pretend"
)
DISOWNED = r"(used to be|People quote|talk of|called for|when it was) [\d.]+"


def fault(sentence):
    for site, audience in SITES.items():
        sentence = sentence.replace(f"the site that serves {audience}", site)
    sites = re.findall(rf"\b({'|'.join(SITES)})\b", sentence)
    if not sites or re.search(NOT_ABOUT_NOW, sentence):
        return None
    if tag := re.search(r"v\d+\.\d+\.\d+", sentence):
        release = RELEASES[sites[0]]
        return None if tag[0] == release else f"{sites[0]} runs {release}, not {tag[0]}"
    keys = [key for key, what, _, _ in CATALOGUE if f"`{key}`" in sentence or what in sentence]
    if not keys:
        return None
    key = keys[0]
    if len(sites) == 2:
        high, low = sites if "higher" in sentence else reversed(sites)
        holds = in_force(high)[key][0] > in_force(low)[key][0]
        return None if holds else f"{key} is not higher on {high} than on {low}"
    number, unit = re.search(r"(\d+(?:\.\d+)?) ?(\w*)", re.sub(DISOWNED, "", sentence)).groups()
    scale = {"minutes": 60, "seconds": 1000 if key.endswith("_ms") else 1}.get(unit, 1)
    said, value = round(float(number) * scale), in_force(sites[0])[key][0]
    return None if said == value else f"{key} on {sites[0]} is {value}, not {said}"


def stale_notes():
    """The first untrue sentence of each, and what is wrong with it."""
    found = {}
    for path in sorted(Path("notes").iterdir()):
        for sentence in re.split(r"(?<=\.) ", " ".join(path.read_text().split())):
            if why := fault(sentence):
                found.setdefault(str(path), (sentence, why))
    return found
