"""Minutes on site before the rest between two days' work is over."""

from . import dates

REST_HOURS = 11


def early_minutes(stretches):
    """A (date, minutes) pair for each date. The stretches come in order of their starts."""
    rested_at = 0
    for day, spans in dates.grouped((day, (start, end)) for start, end, day in stretches):
        yield day, sum(max(min(end, rested_at) - start, 0) for start, end in spans)
        for start, end in spans:
            if end > start:
                rested_at = end + REST_HOURS * 60
