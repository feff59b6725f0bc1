import io

import pytest

from betahat import progress as module
from betahat.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(monkeypatch, stream, patience):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(module, "_PATIENCE", patience)
    with progress("[outer]", 2) as advance, progress("inner", 2) as nested:
        nested(1)
        advance(1)
    return stream.getvalue()


def test_only_the_outermost_is_shown(monkeypatch):
    text = shown(monkeypatch, Terminal(), 0)
    assert "[outer]" in text
    assert "inner" not in text


@pytest.mark.parametrize(("stream", "patience"), [(io.StringIO, 0), (Terminal, 3600)])
def test_nothing_is_shown_in_a_pipe_or_for_short_work(monkeypatch, stream, patience):
    assert not shown(monkeypatch, stream(), patience)


def test_a_failure_frees_the_screen(monkeypatch):
    monkeypatch.setattr("sys.stderr", Terminal())
    with pytest.raises(KeyboardInterrupt), progress("first"):
        raise KeyboardInterrupt
    assert "[outer]" in shown(monkeypatch, Terminal(), 0)
