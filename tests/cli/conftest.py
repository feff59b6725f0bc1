import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from betahat.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def births(tmp_path, monkeypatch):
    """An empty working folder but for R's MASS::birthwt, as births.csv."""
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(Path(__file__).parents[1] / "oracle/data/birthwt.csv", "births.csv"))


@pytest.fixture
def run(capsys, births):
    """The command line, in this process."""
    return lambda *argv: Result(main([str(word) for word in argv]), *capsys.readouterr())
