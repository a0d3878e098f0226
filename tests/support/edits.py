"""Small random edits, for property tests."""

from hypothesis import assume
from hypothesis import strategies as st


def edited(data, value):
    """One bit flipped, or bytes cut out, or bytes put in."""
    at = data.draw(st.integers(0, len(value) - 1))
    middle = data.draw(
        st.integers(0, 7).map(lambda bit: bytes([value[at] ^ 1 << bit])) | st.binary(max_size=3)
    )
    assume(middle != value[at : at + 1])
    return value[:at] + middle + value[at + 1 :]
