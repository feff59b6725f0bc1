import errno
import gc
import os
import subprocess
import sys
import tempfile

import numpy as np
import pytest

import betahat as bh
from betahat.errors import FileError
from betahat.sources.streaming.pieces import Piece
from betahat.sources.streaming.spool import Spool
from tests.sources.tables import make_table

TABLE = make_table(600)


@pytest.fixture
def opened(monkeypatch):
    files, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **options: files.append(make(**options)) or files[-1]
    )
    return files


@pytest.mark.parametrize("positional_reads", [True, False])
@pytest.mark.parametrize(("limit", "files"), [(0, 1), (10_000, 1), (10**6, 0)])
def test_pieces_come_back_the_same(opened, monkeypatch, limit, files, positional_reads):
    if not positional_reads:
        monkeypatch.delattr(os, "preadv", raising=False)
    spool, frames = Spool(limit), [TABLE[:101], TABLE[:0], TABLE[101:]]
    kept = [spool.keep(Piece.of_frame(frame)) for frame in frames]
    for one, frame in zip(kept, frames, strict=True):
        columns = spool.load(one).columns
        np.testing.assert_array_equal(columns["x"], frame["x"])
        assert [columns["region"].labels[code] for code in columns["region"].codes] == list(frame["region"])
    assert len(opened) == files


def test_the_spool_goes_with_the_model(tmp_path, opened):
    TABLE.write_csv(tmp_path / "a.csv")
    model = bh.logit("y ~ x", tmp_path / "a.csv", memory="1B")
    assert [file.closed for file in opened] == [False]
    assert os.name != "posix" or os.fstat(opened[0].fileno()).st_mode & 0o077 == 0
    del model
    gc.collect()
    assert opened[0].closed


def test_the_spool_goes_at_an_interruption(opened):
    spool = Spool(0)
    with pytest.raises(KeyboardInterrupt), spool.filling():
        spool.keep(Piece.of_frame(TABLE))
        raise KeyboardInterrupt
    assert opened[0].closed


def test_a_terminated_process_leaves_nothing(tmp_path):
    TABLE.write_csv(tmp_path / "a.csv")
    (folder := tmp_path / "temporary").mkdir()
    script = (
        "import betahat as bh; m = bh.lm('y ~ x', 'a.csv', memory='1B'); print(m.nobs, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"TMPDIR": str(folder)}, **pipes
    ) as process:
        assert int(process.stdout.readline()) == 593
        process.terminate()
    assert not list(folder.iterdir())


def test_a_full_disk_says_what_to_do(monkeypatch):
    def full(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(FileError, match=r"No space left.*TMPDIR"):
        Spool(0).keep(Piece.of_frame(TABLE))
