"""Puts the rules together."""

from . import chains, listings, policies, rules, safeguards, times, volumes


def plan(listing, policy, now):
    """The names of the snapshots to delete, oldest first."""
    snapshots = listings.oldest_first(listings.parse(listing))
    settings, moment = policies.parse(policy), times.parse_time(now)

    by_rule = set()
    for volume, own in volumes.split(snapshots):
        by_rule |= rules.chosen(own, policies.settings_for(settings, volume), moment)
    guarded = {snapshot.name for snapshot in snapshots if safeguards.apply(snapshot, moment)}
    kept = chains.with_bases(by_rule | guarded, snapshots)
    return [snapshot.name for snapshot in snapshots if snapshot.name not in kept]
