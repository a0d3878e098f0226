"""The expiry marks, which decide whether the sweeper was right to take a file."""

from collections.abc import Callable

from evalledger.tasks import Draw

from .contents import WORDS, File, content, revised
from .share import DAY, Share

# A file's story has up to three steps, all on the eve of the incident and each in its own span.
STEPS = [(2 * DAY + 480 + 200 * n, 2 * DAY + 670 + 200 * n) for n in range(3)]
LAST_DAYS = {"past": (1, 2), "today": (3, 3), "future": (4, 60)}


class Marks:
    def __init__(self, draw: Draw, share: Share, new_file: Callable[[], File]) -> None:
        self._draw, self._share, self._new_file = draw, share, new_file
        held, released = (f"legal/{name}/" for name in draw.sample(WORDS["cases"], 2))
        self._folders = {"into-held": held, "into-released": released}
        for folder in held, released:
            share.hold(draw.integer(*STEPS[0]), folder, True)
        share.hold(draw.integer(*STEPS[2]), released, False)

    def mark(self, file: File, kind: str, span: tuple[int, int] = STEPS[0]) -> None:
        self._share.mark(self._draw.integer(*span), file, self._draw.integer(*LAST_DAYS[kind]))

    def tell(self, story: str) -> File:
        """Gives the file that the sweeper will take at the end of it."""
        draw, share, file = self._draw, self._share, self._new_file()
        first = path = file.path
        for step, span in zip(story.split(), STEPS, strict=False):
            minute = draw.integer(span[0], span[1] - 3)
            if step in LAST_DAYS:
                self.mark(file, step, span)
            elif step == "unmark":
                share.mark(minute, file, None)
            elif step in ("write", "unlogged"):
                assert file.data
                share.write(minute, file, revised(draw, first, file.data), logged=step == "write")
            elif step == "unlogged-anew":
                share.write(minute, file, content(draw, first), logged=False)
            elif step == "supplanted":
                share.move(minute, path, path_like(draw, path))
                while not (file := self._new_file()).path.endswith(path.rpartition(".")[2]):
                    pass
                share.move(minute + 2, file.path, path)
            else:
                to = path_like(draw, first)
                if step in self._folders:
                    to = self._folders[step] + first.replace("/", "-")
                share.move(minute, path, to)
                path = to
        return file


def path_like(draw: Draw, path: str) -> str:
    return path.replace(".", f"-{draw.choice(WORDS['suffixes'])}.")
