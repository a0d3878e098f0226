"""Prints how many 1 KB events a second eventsourcing saves to SQLite: durable, and unsigned."""

import secrets
import sys
import time

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event


class Episode(Aggregate):
    @event("ToolReturned")
    def tool_returned(self, output: str) -> None:
        pass


def main(path: str, events: int, at_a_time: int) -> None:
    settings = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": path}
    application, episode = Application(settings), Episode()
    application.save(episode)
    outputs = [secrets.token_hex(512) for _ in range(events)]
    started = time.perf_counter()
    for first in range(0, events, at_a_time):
        for output in outputs[first : first + at_a_time]:
            episode.tool_returned(output)
        application.save(episode)
    seconds = time.perf_counter() - started
    assert application.recorder.max_notification_id() == events + 1
    print(events / seconds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
