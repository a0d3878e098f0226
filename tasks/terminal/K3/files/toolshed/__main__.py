import sys
from pathlib import Path

from . import run


def main(arguments):
    if len(arguments) != 1:
        sys.exit("usage: python3 -m toolshed JOURNAL")
    try:
        sys.stdout.write(run(Path(arguments[0]).read_text(encoding="utf-8")))
    except (OSError, ValueError) as error:
        sys.exit(f"toolshed: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
