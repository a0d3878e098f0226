"""The hourly rate in force on a date."""

ALLOWANCE_CENTS = 50


def rate_on(rates, day):
    """`rates` holds (first date, cents) pairs, as the timesheet lists them."""
    started = [(since, cents) for since, cents in rates if since <= day]
    if not started:
        raise ValueError(f"no rate is in force on {day}")
    _, cents = sorted(started, key=lambda rate: rate[0])[-1]
    return cents + ALLOWANCE_CENTS
