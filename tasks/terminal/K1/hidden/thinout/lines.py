"""What listings and policies have in common."""


def read(text, read_line):
    """Calls `read_line` with the words of each line that has any."""
    for number, line in enumerate(text.splitlines(), start=1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        try:
            read_line(words)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
