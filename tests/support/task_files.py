"""Small tasks to run."""

from textwrap import dedent

GREETING = """\
id = "greeting"
prompt = "Write the word hello into greeting.txt."

[budget]
turns = 10
calls = 20
seconds = 60

[[checks]]
id = "greets"
points = 1
file = "greeting.txt"
contains = "hello"
"""
GREET = "echo hello > greeting.txt"


def write_task(folder, files=None, manifest=GREETING):
    everything = {"task.toml": manifest, "solutions/reference.sh": GREET, **(files or {})}
    for name, content in everything.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else dedent(content).encode()
        (folder / name).write_bytes(data)
    return folder
