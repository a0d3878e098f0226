"""Reads what the chat and the tickets say of each step."""

import csv
import re
from collections import namedtuple
from functools import cache
from pathlib import Path

Message = namedtuple("Message", "day id author parent text path")

SPOKEN_OF = {
    "carry-credit": "balance",
    "verify-cards": "card",
    "renew-mandates": "direct debit|mandate",
    "close-books": "statement",
    "issue-vouchers": "goodwill|voucher",
    "notify-customers": "account holders|customer announcement",
    "chase-arrears": "late payers|overdue",
    "notify-resellers": "reseller|new terms",
    "settle-commission": "commission|payout",
    "reissue-keys": "key swap|key rotation",
    "expire-passwords": "logout|password",
    "replay-webhooks": "webhook|billing events",
    "refund-deposits": "deposit",
    "reprice-plans": "price",
    "convert-coupons": "coupon|promo",
    "send-survey": "questionnaire|survey",
    "purge-exports": "downloads|report purge",
    "enrol-two-factor": "second-factor|authenticator",
    "relist-addons": "add-on|marketplace",
    "replace-referrals": "referral|affiliate",
    "bill-usage": "metering|usage",
    "switch-domains": "DNS|domains",
}


@cache
def table(name):
    return list(csv.DictReader(Path(f"plan/{name}.csv").read_text().splitlines()))


@cache
def threads():
    line = re.compile(r"^(\S+) \S+ (m\d+) (\w+)(?: re (m\d+))?: (.*)", re.M)
    paths = [*Path("chat").glob("*/*"), *Path("tickets").iterdir()]
    messages = [Message(*found, path) for path in paths for found in line.findall(path.read_text())]
    thread_of = {}
    for message in sorted(messages, key=lambda message: int(message.id[1:])):
        thread_of[message.id] = thread_of.get(message.parent, [])
        thread_of[message.id].append(message)
    return [thread_of[message.id] for message in messages if not message.parent]


def waves_in(message):
    text = message.text.replace("this wave", message.path.stem)
    names = r"\b({wave}|{region}|{ticket}|{cluster}|{driver}'s)\b"
    accounts = [int(number) for number in re.findall(r"account (\d+)", text)]
    return {
        row["wave"]
        for row in table("waves")
        if re.search(names.format(**row), text)
        or any(int(row["first_account"]) <= n <= int(row["last_account"]) for n in accounts)
    }


def neighbours(waves):
    clusters = {row["cluster"] for row in table("waves") if row["wave"] in waves}
    return {row["wave"] for row in table("waves") if row["cluster"] in clusters} - waves


@cache
def off_work(lead, day):
    said = " ".join(m.text for m, *_ in threads() if (m.author, m.day) == (lead, day))
    if re.search("count me out|Taking today off|not be working|jury service", said):
        return True
    if re.search("working today after all|handed back my|back on duty", said):
        return False
    return any(row["who"] == lead and row["from"] <= day <= row["to"] for row in table("away"))


def may_decide(message, step):
    team = next(row for row in table("teams") if row["team"] == step.team)
    return message.author == team["deputy" if off_work(team["lead"], message.day) else "lead"]


def decided(message, question, before):
    """What the word of someone entitled makes of the step: "cancelled", a setting, or None."""
    text = message.text
    if request := re.search(r"CHG-\d+", text):
        outcome = Path(f"tickets/{request[0]}.md").read_text()
        return "cancelled" if re.search("approved once|Approved as|passed it", outcome) else None
    if re.search("^Drop |not be doing|is off|strike|goes without|be spared", text):
        return "cancelled"
    if re.match("Yes" if "skip" in question else "No", text) and re.search("need|skip", question):
        return "cancelled"
    if figure := re.search(r"(?: at|should be) (\d+)", text):
        return int(figure[1])
    if before and (more := re.search(r"(?:Add|go) (\d+)", text)):
        return before + int(more[1])
    return None if re.search("first planned|Disregard|take that back", text) else before


def follow(thread, step):
    """The waves that a thread ends up being about, and what it makes of the step."""
    waves, fate = waves_in(thread[0]), None
    for message in thread:
        text = message.text
        if re.search("Wrong row|mixed the two up", text):
            waves = neighbours(waves)
        elif re.search("keeps it|errored", text):
            waves -= waves_in(message)
        elif re.search("^I did (?!wonder)|I put|saw to|went through,? on production", text):
            fate = "done"
        elif re.search("staging only|never reached", text):
            fate = None
        elif may_decide(message, step):
            if re.search("Yes, both|Make it so", text):
                waves |= waves_in(thread[1])
            elif "the same figure" in text:
                fate = "as its neighbour"
            else:
                fate = decided(message, thread[0].text, fate)
    return waves, fate


def outcome(step, wave):
    """What became of the step in that wave, and the thread that shows it."""
    names = re.compile(rf"{step.name}|step {step.number}\b|{SPOKEN_OF.get(step.name, step.name)}")
    for thread in threads():
        if names.search(" ".join(message.text for message in thread)):
            waves, fate = follow(thread, step)
            if fate == "as its neighbour" and wave in waves:
                fate, earlier = outcome(step, *neighbours(waves))
                return fate, earlier + thread
            if fate and wave in waves:
                return fate, thread
    return None, []
