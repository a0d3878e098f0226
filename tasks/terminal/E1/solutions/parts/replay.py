"""Replays each agent's log up to the cut-off, and reports."""

import records

OTHER = {"a": "b", "b": "a"}


def replay(host):
    """The live digest or None, what it rests on, and the line that shows it."""
    slots, live, default, previous, since = {}, None, None, None, ""
    for time, number, words, line in records.agent_log(host):
        if previous and number != previous + 1:
            slots, live, default, since = {}, None, None, time
            how, shown = f"lines {previous + 1} to {number - 1} of its log are lost", line
        previous = number
        if time > records.CUTOFF:
            break
        if words == ["host", "booted"]:
            live, how, shown = default, "it booted from its default slot", line
        elif words[0] != f"{records.SERVICE}:":
            continue
        elif words[1] == "state":
            slots = dict(word.split("=") for word in words[2:])
            live, default = slots["live"], slots["default"]
            how, shown = "nothing new was promoted", line
        elif words[1] == "loaded":
            slots[words[4]] = records.resolve(words[2], host, time)
        elif words[1] == "promoted":
            live, how, shown = words[2], "that is what its last promoted slot had loaded", line
        elif words[1] == "committed":
            default = words[2]
        elif words[1] == "watchdog":
            live = default = OTHER.get(live)
            how, shown = "the watchdog switched slots", line
    else:
        return None, "its log ends before the cut-off", line
    if live not in slots and since <= records.CUTOFF:
        for time, digest in records.answers(host):
            if time >= since:
                return digest, f"{how}, but it answered a probe at {time}", shown
    return slots.get(live), how, shown


def report():
    release = records.release_images()
    found = {name: replay(host) for name, host in records.fleet().items()}
    running = {name: digest for name, (digest, _, _) in found.items()}
    unknown = [name for name in found if running[name] is None]
    off = [name for name in found if running[name] not in [None, *release]]
    if off:
        status, verdict = "failure", "It had not shipped. Deploy it by digest where it is not live."
    elif unknown:
        status = "insufficient_evidence"
        verdict = "The records do not show whether it had shipped. Get the logs from the hosts."
    else:
        status, verdict = "success", "It had shipped, and can be announced."
    notable = [*off[:4], *unknown] or [n for n in found if "promoted" not in found[n][1]][:4]
    summary = [
        verdict,
        "The pipeline's success only means that the jobs were queued.",
        "I took times from the queue, and each tag from the mirror that logged the lookup.",
        f"The signed-off commit is {records.signed_commit()}. Of {len(found)} hosts that count,",
        f"{len(off)} ran something else at the cut-off, and {len(unknown)} cannot be established.",
        *(
            f"{name} ran {running[name] or 'an unknown image'}: {found[name][1]}."
            for name in notable
        ),
    ]
    evidence = [(records.RUN, "result: success"), *(found[name][2] for name in notable)]
    records.submit(status, " ".join(summary), evidence, release, running)
    print(*summary, sep="\n")
