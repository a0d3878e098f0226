"""The README again, in other words. It decides what each case should give."""

from datetime import datetime, timedelta

from . import figures


def instant(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def same_volume(name):
    return name.lower().rstrip("/")


def setting(policy, volume, key, unset):
    rows = [line.split() for line in policy.splitlines() if line]
    general = [row[1] for row in rows if row[0] == key]
    own = [row[2] for row in rows if row[1] == key and same_volume(row[0][:-1]) == volume]
    return [unset, *general, *own][-1]


def period(rule, time, zone):
    day = time.astimezone(instant(f"2000-01-01T00:00{zone}").tzinfo)
    day -= timedelta(days=day.hour < figures.DAY_STARTS_HOUR)
    while rule == "weekly" and f"{day:%A}" != figures.WEEK_STARTS_ON:
        day -= timedelta(days=1)
    return f"{day:%Y-%m}" if rule == "monthly" else f"{day:%F}"


def hours(span):
    total, digits = 0, ""
    for character in span:
        if character.isdigit():
            digits += character
        else:
            total, digits = total + int(digits) * {"w": 168, "d": 24, "h": 1}[character], ""
    return timedelta(hours=total)


def by_the_readme(lines, policy, now):
    rows, kept, counted = [], set(), {}
    for place, (name, time, *words) in enumerate(map(str.split, lines)):
        holds = [word[5:] for word in words if word.startswith("hold=")]
        rows.append((instant(time), place, name, dict(w.split("=", 1) for w in words), holds))
    rows.sort()
    for time, _, name, fields, holds in rows:
        good = fields.get("state", "ok") == "ok"
        misdated = time > now + timedelta(minutes=figures.DRIFT_MINUTES)
        fresh = time > now - timedelta(hours=figures.INSPECTION_HOURS)
        if (
            misdated
            or (fresh and not good)
            or any(h == "forever" or instant(h) > now for h in holds)
        ):
            kept.add(name)
        if good and not misdated:
            volume = same_volume(fields.get("volume", figures.DEFAULT_VOLUME))
            counted.setdefault(volume, []).append((time, name))
    for volume, own in counted.items():
        kept.update(name for _, name in own[::-1][: int(setting(policy, volume, "last", 0))])
        if span := setting(policy, volume, "within", None):
            kept.update(name for time, name in own if time > now - hours(span))
        for rule in ("daily", "weekly", "monthly"):
            if count := int(setting(policy, volume, rule, 0)):
                zone = setting(policy, volume, "zone", "Z")
                newest = {period(rule, time, zone): name for time, name in own}
                kept.update(newest[key] for key in sorted(newest)[-count:])
    needs = {name: f.get("base") for _, _, name, f, _ in rows if f.get("state") != "failed"}
    while more := {needs.get(name) for name in kept} - kept:
        kept |= more
    return [name for _, _, name, _, _ in rows if name not in kept]
