"""Why bwrap would not start, and what to do about it."""

from pathlib import Path

from evalledger.ledger.errors import MachineFault


def refusal(said: str) -> MachineFault:
    restriction = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
    apparmor = restriction.exists() and restriction.read_text().strip() == "1"
    return MachineFault(
        f"The sandbox did not start: {said or 'bwrap gave no reason'}.", advice(said, apparmor)
    )


def advice(said: str, apparmor: bool) -> str:
    if "Unknown option" in said:
        return "Install bubblewrap 0.8 or later."
    if apparmor:
        return (
            "AppArmor blocks user namespaces on this machine. Allow them for bwrap:\n"
            "  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' "
            "| sudo tee /etc/apparmor.d/bwrap\n"
            "  sudo apparmor_parser -r /etc/apparmor.d/bwrap"
        )
    return (
        "It needs unprivileged user namespaces: `sysctl user.max_user_namespaces` must not be 0, "
        "and a container must allow them (for Docker, run it with --privileged)."
    )
