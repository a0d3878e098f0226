"""Cases for what the README allows, and everyday listings do not have."""

from datetime import datetime, timedelta

from thinout import plan

from . import figures
from .cases import HOUR, Case, ago, into, offset, series


class ZoneUnusual(Case):
    def test_the_turn_of_the_year_and_a_leap_day(self):
        for rule, day in (("monthly", "2024-01-01"), ("daily", "2024-03-01")):
            self.deletes("a", f"{rule} 2", [f"a {into(day, -900)}", f"b {into(day, -1)}"])

    def test_one_date_of_two_years(self):
        self.deletes("", "daily 2", ["a 2023-05-05T12:00Z", "b 2024-05-05T12:00Z"])

    def test_the_least_and_the_greatest_offsets(self):
        for zone in (-30, 1439, -1439):
            lines = [f"a {into('2024-06-11', -1, zone)}", f"b {into('2024-06-11', 0, zone)}"]
            self.deletes("", f"daily 2\nzone {offset(zone)}", lines)


class ChainsUnusual(Case):
    def test_months_of_hourly_increments(self):
        self.deletes("", "last 1", [f"s{n} {ago(n * HOUR)} base=s{n + 1}" for n in range(1500)])

    def test_a_name_is_taken_as_written(self):
        self.deletes("a", "last 1", series("", "base=A"))
        self.deletes("", "last 1", [f"id=7 {ago(2)}", f"b {ago(1)} base=id=7"])

    def test_a_name_is_unique_across_volumes(self):
        self.assertRaises(ValueError, plan, f"a {ago(1)}\na {ago(2)} volume=db", "last 1", ago(0))

    def test_a_new_store(self):
        self.deletes("", "last 1", [])


class StatesUnusual(Case):
    def test_only_the_field_gives_the_state(self):
        self.deletes("a", "last 1", [*series(""), f"failed-retry {ago(1)}"])
        self.assertEqual(plan("\n".join(series("", "# state=failed")), "last 1", ago(0)), ["a"])
        self.deletes("b", "db: last 1", series("volume=db", "volume=db base=x state=failed"))

    def test_bad_lines_are_still_refused(self):
        for listing in (f"a {ago(2)} state=failed\na {ago(1)}", f"a {ago(1)} state=lost"):
            self.assertRaises(ValueError, plan, listing, "last 1", ago(0))


class VolumesUnusual(Case):
    def test_odd_names(self):
        for names, one, other in (
            ("a", "db", "db//"),
            ("a", "État", "état"),
            ("", "db/logs", "db//logs"),
            ("", "/", figures.DEFAULT_VOLUME),
        ):
            self.deletes(names, "last 1", series(f"volume={one}", f"volume={other}"))
        self.deletes("", "nas:db: last 1", series("volume=nas:db"))


class ClocksUnusual(Case):
    def test_drift_into_the_next_date_or_day(self):
        midnight = [f"{datetime(2024, 6, 11) + timedelta(minutes=n):%FT%R}Z" for n in (-1, 1)]
        dawn = [into("2024-06-11", n) for n in (-1, 1)]
        for (now, ahead), policy, names in ((midnight, "last 1", ["a"]), (dawn, "daily 2", [])):
            self.assertEqual(plan(f"a {now}\nb {ahead}", policy, now), names)

    def test_only_now_decides_what_is_misdated(self):
        listing = "a 1970-01-02T00:00Z\nb 2040-01-01T00:00Z"
        self.assertEqual(plan(listing, "last 2", "2041-01-01T00:00Z"), [])

    def test_an_empty_listing(self):
        self.deletes("", "last 1", [])


class SpansUnusual(Case):
    def test_many_hours(self):
        self.deletes("a", "within 120h", [f"a {ago(120 * HOUR)}", f"b {ago(119 * HOUR)}"])


class NewYearUnusual(Case):
    def test_years_of_53_weeks(self):
        days = [datetime(2010, 1, 1) + timedelta(weeks=n) for n in range(700)]
        self.deletes("", "weekly 700", [f"{day:%F} {day:%F}T12:00Z" for day in days])


class HoldsUnusual(Case):
    def test_the_longest_hold_stands_between_others(self):
        self.deletes("", "last 0", series(f"hold={ago(2)} hold=forever hold={ago(1)}"))
