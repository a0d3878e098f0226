"""python3 -m thinout LISTING POLICY NOW"""

import sys
from pathlib import Path

from . import plan


def main(arguments):
    if len(arguments) != 3:
        print("usage: python3 -m thinout LISTING POLICY NOW", file=sys.stderr)
        return 2
    try:
        listing, policy = (Path(path).read_text(encoding="utf-8") for path in arguments[:2])
        names = plan(listing, policy, arguments[2])
    except (OSError, ValueError) as error:
        print(f"thinout: {error}", file=sys.stderr)
        return 1
    for name in names:
        print(name)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
