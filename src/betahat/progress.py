"""A progress bar for long work. It appears only where someone is watching, and only after a second."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, TypeAlias

from betahat.language import Language, Message

if TYPE_CHECKING:
    from rich.progress import Progress

# Call it with the amount of work just done, from any thread.
Advance: TypeAlias = Callable[[float], None]

_PATIENCE = 1.0  # seconds
_REDRAW = 0.1
_CELLS = 30
# Held by the outermost use. It is process-wide, as the screen is, so that it covers worker threads too.
_screen = threading.Lock()


@contextmanager
def progress(description: Message | str, total: float | None = None) -> Iterator[Advance]:
    """Report on work of size `total`, or of unknown size. A use inside another shows nothing."""
    if not _is_watched() or not _screen.acquire(blocking=False):
        yield lambda amount: None
        return
    try:
        bar = _Bar(Language.of().word(description), total)
        try:
            yield bar.advance
        finally:
            bar.close()
    finally:
        _screen.release()


class _Bar:
    def __init__(self, description: str, total: float | None) -> None:
        self._description, self._total, self._done = description, total, 0.0
        self._due = monotonic() + _PATIENCE
        self._display: Progress | None = None
        self._line = ""
        self._lock = threading.Lock()

    def advance(self, amount: float) -> None:
        with self._lock:
            self._done += amount
            if monotonic() >= self._due:
                self._draw()
                self._due = monotonic() + _REDRAW

    def close(self) -> None:
        with self._lock:
            self._due = float("inf")  # a worker that outlives an interruption must not draw again
            if self._display:
                self._display.stop()
            elif self._line:
                print("\r" + " " * len(self._line), end="\r", flush=True)

    def _draw(self) -> None:
        if _in_notebook():  # there rich needs ipywidgets, while every notebook can rewrite a line
            filled = int(_CELLS * min(self._done / self._total, 1)) if self._total else 0
            bar = "█" * filled + "░" * (_CELLS - filled) if self._total else "…"
            self._line = f"{self._description} {bar}"
            print("\r" + self._line, end="", flush=True)
        else:
            self._display = self._display or self._open()
            self._display.update(self._display.task_ids[0], completed=self._done, refresh=True)

    def _open(self) -> "Progress":
        from rich import progress as bars
        from rich.console import Console

        display = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeElapsedColumn() if self._total is None else bars.TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        display.add_task(self._description, total=self._total, completed=int(self._done))
        display.start()
        return display


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def _is_watched() -> bool:
    return _in_notebook() or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())
