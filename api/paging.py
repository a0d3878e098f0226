"""Cuts a list into numbered pages."""

from collections.abc import Sequence
from typing import TypeVar

from evalledger.api.figures import Document
from evalledger.ledger.errors import NotFound

T = TypeVar("T")


def paged(items: Sequence[T], page: int, each: int) -> tuple[Sequence[T], Document]:
    """The items of one page, and where it stands."""
    pages = max(1, -(-len(items) // each))
    if page > pages:
        raise NotFound(f"There is no page {page}: the last is {pages}.")
    return items[(page - 1) * each : page * each], {"page": page, "pages": pages}
