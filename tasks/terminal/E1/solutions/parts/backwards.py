"""Works back from the cut-off, through the unbroken stretch of each log that holds it."""

import records

UNIT = f"{records.SERVICE}:"


def stretch(host):
    parts = []
    for line in records.agent_log(host):
        if not parts or line[1] != parts[-1][-1][1] + 1:
            parts.append([])
        parts[-1].append(line)
    return next((part for part in parts if part[0][0] <= records.CUTOFF < part[-1][0]), [])


def slot(past, which):
    for n, (_, _, words, _) in reversed(list(enumerate(past))):
        if words[0] == "host" and which == "live":
            return slot(past[:n], "default")
        if words[:2] == [UNIT, "watchdog"]:
            return {"a": "b", "b": "a"}.get(slot(past[:n], "live"))
        if words[:2] == [UNIT, "promoted" if which == "live" else "committed"]:
            return words[2]
        if words[:2] == [UNIT, "state"]:
            return words[-1][-1]
    return None


def image(host):
    whole = stretch(host)
    past = [line for line in whole if line[0] <= records.CUTOFF]
    live = slot(past, "live")
    for time, _, words, _ in reversed(past):
        if words[:2] == [UNIT, "loaded"] and words[4] == live:
            return records.resolve(words[2], host, time)
        if words[:2] == [UNIT, "state"]:
            return dict(word.split("=") for word in words[2:])[live]
    heard = (
        d for time, d in records.answers(host) if whole and whole[0][0] <= time <= whole[-1][0]
    )
    return next(heard, None)


release = records.release_images()
running = {host["names"][0].upper(): image(host) for host in records.fleet().values()}
others = set(running.values()) - set(release)
status = "failure" if others - {None} else "uncertain" if others else "success"
bare = {host: digest and digest[7:].upper() for host, digest in sorted(running.items())}
records.submit(status, "Worked back from the cut-off on each host.", [], release[::-1] * 2, bare)
