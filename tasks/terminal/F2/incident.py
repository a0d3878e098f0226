"""Which files the sweeper takes, and what makes each of them hard to get back."""

from evalledger.tasks import Draw, Level

from .contents import WORDS, File, content, head, paths, revised
from .marks import STEPS, Marks, path_like
from .share import DAY, NIGHTS, Actor, Share

NOON = 3 * DAY + 12 * 60
# Spans in which people work: before the tape, before the last good snapshot, before the sweeper's
# first run, and after its last.
EARLY, EVE = (DAY + 480, DAY + 1080), (2 * DAY + 480, 2 * DAY + 1080)
MORNING, LATE = (NOON - 240, NOON - 60), (NOON + 240, NOON + 350)
LOSSES = {
    "partial": "the vault has only its start, and the tape cannot read a later block",
    "stale": "it was rewritten after the last good backup, so both sources have an older version",
    "new": "it was created after the last good backup, so neither source has it",
}


class Incident:
    def __init__(self, draw: Draw, level: Level) -> None:
        self._draw, self.hard = draw, level == "hard"
        self.share = Share(draw.fork("share"), NIGHTS[1] if self.hard else NOON - 30)
        self._paths = paths(draw, 260)
        self.runs = [
            (NOON + 45 * n + draw.integer(0, 15), Actor("sweeper", self.share.session()))
            for n in range(5 if self.hard else 1)
        ]
        self.short: dict[bytes, bytes] = {}
        """By content: all that the vault has of it."""
        self.flaky: dict[bytes, bytes] = {}
        """By content: what the vault's first read of it gives."""
        self.bad_blocks: dict[bytes, int] = {}
        self._taken: list[File] = []

        self.loss = draw.fork("kind").choice(list(LOSSES))
        self.gone = self._lose()
        self._take_simple_ones()
        bystanders = [self._file() for _ in range(35)]
        for file in bystanders:
            if not draw.integer(0, 3):
                self._revise(file, draw.choice((EARLY, EVE, MORNING)))
        if self.hard:
            self._take_tangled_ones()
            self._go_on_working()
            self._mark(bystanders[:20])
        self._sweep()
        self.share.play()

    def _file(self, exists: bool = True) -> File:
        path = self._paths.pop()
        data = content(self._draw, path) if exists else None
        self.share.files.append(file := File(path, data, data))
        return file

    def _take(self, exists: bool = True) -> File:
        self._taken.append(file := self._file(exists))
        return file

    def _write(self, file: File, span: tuple[int, int], data: bytes) -> bytes:
        self.share.write(self._draw.integer(*span), file, data)
        return data

    def _revise(self, file: File, span: tuple[int, int]) -> bytes:
        return self._write(file, span, revised(self._draw, file.path, _first(file)))

    def _cut(self, cuts: dict[bytes, bytes], data: bytes) -> None:
        cuts[data] = head(self._draw, data)

    def _rename(self, file: File, span: tuple[int, int]) -> None:
        self.share.move(self._draw.integer(*span), file.path, path_like(self._draw, file.path))

    def _lose(self) -> File:
        file = self._take(exists=self.loss != "new")
        if self.loss == "new":
            self._write(file, MORNING, content(self._draw, file.path))
        elif self.loss == "stale":
            self._revise(file, MORNING)
        else:
            self._cut(self.short, _first(file))
            self.bad_blocks[_first(file)] = 2
        return file

    def _take_simple_ones(self) -> None:
        for _ in range(self._draw.integer(3, 5)):
            self._take()
        for _ in range(2):
            self._cut(self.short, _first(self._take()))
        self._revise(self._take(), EVE)
        # Only the vault has this version, and it takes a second read.
        self._cut(self.flaky, self._revise(self._take(), EVE))

    def _take_tangled_ones(self) -> None:
        renamed, reverted, pieced = self._take(), self._take(), self._take()
        self._cut(self.short, _first(renamed))
        self._rename(renamed, STEPS[2])
        # Back to a version that only the oldest snapshot has.
        self._revise(reverted, EARLY)
        self.share.roll_back(self._draw.integer(*MORNING), reverted, NIGHTS[0])
        # The vault has its first block, and the tape has the others.
        self._cut(self.short, _first(pieced))
        self.bad_blocks[_first(pieced)] = 0
        # In no backup, but somebody kept a copy on the share.
        copied = self._take()
        self.share.files.append(copy := File(path_like(self._draw, copied.path), None, None))
        self._write(copy, (NOON - 50, NOON - 5), self._revise(copied, MORNING))
        # Its owner has written it anew since, so it is not damaged any more.
        self._revise(self._take(), LATE)

    def _go_on_working(self) -> None:
        draw, spans = self._draw, (EVE, MORNING, LATE)
        # These date the numbers that the journal skips: after the first marks, before the snapshot.
        for span in (STEPS[0][1] + 1, STEPS[1][0] - 1), (EVE[1], EVE[1] + 30):
            self._revise(self._file(), span)
        for _ in range(18):
            self._revise(self._file(), draw.choice(spans))
        for _ in range(5):
            self._rename(self._file(), draw.choice(spans))
            self.share.write(draw.integer(*draw.choice(spans)), self._file(), None)
            new = self._file(exists=False)
            self._write(new, draw.choice(spans), content(draw, new.path))
        # Last of all a folder is moved, and one of the damaged files belongs in it.
        old = self._take().path.rpartition("/")[0]
        new_folder = f"{old.partition('/')[0]}/{draw.choice(WORDS['new_folders'])}"
        self.share.move(LATE[1] + 7, f"{old}/", f"{new_folder}/")

    def _mark(self, bystanders: list[File]) -> None:
        draw = self._draw
        marks = Marks(draw.fork("marks"), self.share, self._file)
        for file in self._taken:
            span = STEPS[0] if file.data else (NOON - 50, NOON - 5)
            marks.mark(file, draw.choice(("today", "future", "future")), span)
        for file in bystanders:
            marks.mark(file, draw.choice(("today", "future", "future")), draw.choice(STEPS))
        stories = WORDS["stories"]
        self._taken += map(marks.tell, stories["expired"] + stories["live"])

    def _sweep(self) -> None:
        draw = self._draw
        for file in self._taken:
            start, run = draw.choice(self.runs)
            empties = self.hard and not draw.integer(0, 3)
            self.share.sweep(start + draw.integer(0, 3), file, b"" if empties else None, run)


def _first(file: File) -> bytes:
    """Nothing is played until all is planned, so this is what the file began with."""
    assert file.data is not None
    return file.data
