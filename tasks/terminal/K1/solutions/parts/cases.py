import unittest
from datetime import datetime, timedelta

from thinout import plan

from . import figures

NOW = datetime(2024, 6, 20, 12)
HOUR, DAY = 60, 24 * 60
INSPECTION = figures.INSPECTION_HOURS * HOUR
WEEK = next(
    f"2024-06-{day:02}"
    for day in range(3, 10)
    if f"{datetime(2024, 6, day):%A}" == figures.WEEK_STARTS_ON
)


def offset(minutes):
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def written(utc, east):
    return f"{utc + timedelta(minutes=east):%Y-%m-%dT%H:%M}{offset(east) if east else 'Z'}"


def ago(minutes, east=0):
    return written(NOW - timedelta(minutes=minutes), east)


def into(day, minutes, zone=0, east=0):
    """So many minutes after that day begins in the zone."""
    since_midnight = timedelta(hours=figures.DAY_STARTS_HOUR, minutes=minutes - zone)
    return written(datetime.fromisoformat(day) + since_midnight, east)


def series(*fields):
    """Snapshots a, b, c and so on, a day apart, and all past any inspection."""
    return [f"{chr(97 + n)} {ago((15 - n) * DAY)} {more}" for n, more in enumerate(fields)]


class Case(unittest.TestCase):
    def deletes(self, names, policy, lines, east=0):
        self.assertEqual(plan("\n".join(lines), policy, ago(0, east)), names.split())


class Zone(Case):
    def edge(self, rule, day, policy, zone, east=0, now_east=0):
        moments = zip("abcd", (-2, -1, 0, 1))
        lines = [f"{name} {into(day, n, zone, east)} volume=db" for name, n in moments]
        self.deletes("a c", f"{rule} 2\n{policy}", lines, now_east)

    def test_periods_begin_in_the_zone(self):
        for rule, day in (("daily", "2024-06-11"), ("weekly", WEEK), ("monthly", "2024-06-01")):
            for zone, east in ((540, 0), (330, -300), (-210, 120)):
                self.edge(rule, day, f"zone {offset(zone)}", zone, east)

    def test_the_zone_is_utc_unless_given(self):
        self.edge("daily", "2024-06-11", "", 0, east=120, now_east=-300)

    def test_a_volume_has_its_own_zone(self):
        self.edge("daily", "2024-06-11", "zone +01:00\ndb: zone -07:00", -420)

    def test_age_does_not_depend_on_the_zone(self):
        self.deletes("a", "zone +09:00\nwithin 5h", [f"a {ago(301)}", f"b {ago(299)}"])


class Chains(Case):
    def test_a_long_chain_is_kept_and_no_other(self):
        lines = series("", "base=a", "base=tape", "base=c", "base=c", "base=d", "base=f")
        self.deletes("a b e", "last 1", lines)

    def test_a_chain_crosses_volumes(self):
        self.deletes("", "db: last 1", series("", "base=a", "base=b volume=db"))

    def test_a_base_may_be_dated_later(self):
        self.deletes("", "last 1", series("", "base=c hold=forever", "base=a", ""))

    def test_states_in_a_chain(self):
        self.deletes("", "last 1", series("", "base=a state=partial", "base=b"))
        self.deletes("a", "last 1", series("", "base=a state=failed", "base=b"))
        self.deletes("a", "last 1", series("", "base=a state=failed hold=forever", ""))

    def test_a_safeguard_keeps_a_chain_while_it_lasts(self):
        for names, last in (
            ("", f"{ago(DAY)} hold=forever"),
            ("", ago(-DAY)),
            ("", f"{ago(INSPECTION - 1)} state=partial"),
            ("a b c", f"{ago(INSPECTION)} state=partial"),
        ):
            self.deletes(names, "last 0", [*series("", "base=a"), f"c {last} base=b"])


class States(Case):
    def test_only_good_snapshots_count(self):
        for rule in ("last 1", "daily 1", "weekly 1", "monthly 1", "within 30d"):
            self.deletes("b c", rule, series("", "state=failed", "state=partial"))
        self.deletes("a", "last 1", series("state=failed"))

    def test_a_day_that_ends_badly_keeps_its_good_snapshot(self):
        self.deletes("b", "daily 1", [f"a {ago(9 * DAY)}", f"b {ago(9 * DAY - 1)} state=failed"])

    def test_inspection_ends_on_time(self):
        lines = [f"a {ago(INSPECTION)} state=failed", f"b {ago(INSPECTION - 1)} state=failed"]
        self.deletes("a", "last 0", lines)

    def test_safeguards_do_not_change_what_counts(self):
        self.deletes("", "last 1", series("", "state=failed hold=forever"))
        self.deletes("a", "last 1", series("", "hold=forever"))
        self.deletes("", "last 1", [*series(""), f"b {ago(-DAY)}"])

    def test_a_partial_snapshot_keeps_its_base(self):
        self.deletes("", "last 0", [*series(""), f"b {ago(1)} state=partial base=a"])


class Volumes(Case):
    def on(self, *volumes):
        return series(*(f"volume={volume}" if volume else "" for volume in volumes))

    def test_volumes_that_take_turns(self):
        self.deletes("a b c", "last 1", self.on("db", "mail", "db", "mail", "db"))

    def test_spellings_of_one_volume(self):
        self.deletes("a c", "last 1", self.on("DB", "mail", "db/", "db"))
        self.deletes("a", "last 1", self.on("", "mail", figures.DEFAULT_VOLUME))

    def test_unrelated_volumes(self):
        self.deletes("", "last 1", self.on("db", "db/logs", "/db"))

    def test_a_volumes_own_settings(self):
        lines = self.on("db", "mail", "db", "mail")
        self.deletes("b", "last 1\nDB/: last 2", lines)
        self.deletes("a b", "last 1\ndb: daily 0", lines)
        self.deletes("a b c", "last 1\ndb: last 0", lines)
        self.deletes("", f"last 1\n{figures.DEFAULT_VOLUME}: last 2", self.on("", ""))

    def test_a_clone_keeps_its_base(self):
        self.deletes("", "last 1", series("", "", "volume=db base=a"))


class Clocks(Case):
    def test_a_misdated_snapshot_takes_no_place(self):
        for rule in ("last 1", "daily 1", "weekly 1", "monthly 1"):
            for ahead in (figures.DRIFT_MINUTES + 1, 40 * DAY):
                self.deletes("", rule, [f"a {ago(1)}", f"b {ago(-ahead)}"])

    def test_drift_is_allowed_for(self):
        lines = [f"a {ago(1)}", f"b {ago(-figures.DRIFT_MINUTES)}"]
        self.deletes("a", "last 1", lines)
        self.deletes("a b", "last 0", lines)
        self.deletes("", "within 1h", lines)

    def test_offsets_are_not_drift(self):
        self.deletes("a", "last 1", [f"a {ago(2)}", f"b {ago(1, east=540)}"])

    def test_a_misdated_snapshot_keeps_its_base(self):
        self.deletes("", "last 0", [*series(""), f"b {ago(-DAY)} base=a"])

    def test_states_and_holds_count_as_before(self):
        self.deletes("a c", "last 1", series("", "hold=forever", "state=failed"))


class Spans(Case):
    def test_the_parts_of_a_span_add_up(self):
        span = 9 * DAY + 12 * HOUR
        self.deletes("a", "within 1w2d12h", [f"a {ago(span)}", f"b {ago(span - 1)}"])


class NewYear(Case):
    def test_weeks_run_on_from_year_to_year(self):
        days = [datetime(2021, 12, 1) + timedelta(n) for n in range(450)]
        last_days = [f"{day:%F}" for day, after in zip(days, days[1:]) if self.begins(after)]
        names = [f"{day:%F}" for day in days]
        deleted = " ".join(name for name in names[:-1] if name not in last_days)
        self.deletes(deleted, "weekly 99", [f"{name} {name}T12:00Z" for name in names])

    def begins(self, day):
        return f"{day:%A}" == figures.WEEK_STARTS_ON


class Ties(Case):
    def test_the_later_line_is_the_newer(self):
        for first, second in ("ab", "ba"):
            self.deletes(first, "last 1", [f"{first} {ago(9, east=120)}", f"{second} {ago(9)}"])


class Holds(Case):
    def test_any_hold_keeps_a_snapshot(self):
        over, running = f"hold={ago(1, east=540)}", f"hold={ago(-1)}"
        self.deletes("c", "last 0", series(f"{over} {running}", f"{running} {over}", over))
