"""A model to and from a file, and its predictions for a file."""

import os
from typing import TYPE_CHECKING, Any, Self

from betahat.errors import OptionError, warn
from betahat.language import using
from betahat.model.holder import Holder, speaks

if TYPE_CHECKING:
    from betahat.model.model import Model
    from betahat.sources.files.options import Missing
    from betahat.storage.scored_files import ScoredFile


class Saving(Holder):
    @speaks
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as a small JSON file that holds no training rows. `load` opens it."""
        from betahat.storage.model_file import write_model

        write_model(self._fit, _checked(path))

    @speaks
    def predict_file(
        self,
        path: str | os.PathLike[str],
        output: str | os.PathLike[str],
        *,
        interval: str | None = None,
        level: float = 0.95,
        sheet: str | int | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        missing: "Missing" = None,
    ) -> "ScoredFile":
        """Write every row of the file `path` to `output`, unchanged, with the columns of `augment` after it.

        `output` is CSV in the input's dialect, xlsx or Parquet, by its extension. A bad row gets a
        `status` and never stops the rest. `interval`, "confidence" or "prediction", adds `std_error`,
        `lower` and `upper`. The other keywords are those of `read`, and the fit's own
        `missing` still holds. Returns the counts of rows.
        """
        from betahat.sources.files import ReadOptions
        from betahat.storage.fits import missing_codes
        from betahat.storage.scored_files import BatchScorer, score_file

        options = ReadOptions(sheet, separator, decimal, encoding, missing_codes(self._fit, missing) or None)
        scored = score_file(BatchScorer(self._fit, interval, level), path, _checked(output), options)
        warn(scored.notices)
        return scored

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds what `save` writes, so that it carries no customer's row with it."""
        from betahat.storage.model_file import to_bytes

        return _unpickle, (to_bytes(self._fit), self._lang)

    def __copy__(self) -> Self:
        """Nothing changes a model, so it can stand for its own copy, rows and all."""
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def load(path: str | os.PathLike[str], lang: str | None = None) -> "Model":
    """The model that `save` wrote. Loading runs no code, and refuses a file that is damaged or edited."""
    from betahat.model.model import Model
    from betahat.storage.model_file import read_model

    with using(lang):
        return Model(read_model(_checked(path)), lang)


def _unpickle(content: bytes, lang: str | None) -> "Model":
    from betahat.model.model import Model
    from betahat.storage.model_file import from_bytes

    return Model(from_bytes(content, "pickle"), lang)


def _checked(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise OptionError("files.bad_path", kind=type(path).__name__)
    return os.fspath(path)
