"""python3 -m shiftpay TIMESHEET"""

import sys

from . import payslip


def main(arguments):
    if len(arguments) != 1:
        print("usage: python3 -m shiftpay TIMESHEET", file=sys.stderr)
        return 2
    try:
        with open(arguments[0], encoding="utf-8") as file:
            print(payslip.render(file.read()), end="")
    except (OSError, ValueError) as error:
        print(f"shiftpay: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
