"""Value labels and declared missing codes, as SPSS, Stata and SAS keep them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from betahat.errors import quoted
from betahat.sources.files.spellings import tidy
from betahat.sources.rows import number_label

_LABELLED_SHARE = 0.75  # of a variable's distinct values, for it to be a factor


@dataclass(frozen=True)
class Coding:
    """What the codes of one variable mean."""

    meanings: Mapping[Any, str]
    missing: Sequence[tuple[Any, Any]] = ()  # closed ranges

    def without_missing(self, codes: pl.Series) -> pl.Series:
        """The codes, with null for those declared missing."""
        for low, high in self.missing:
            codes = codes.set((codes >= low) & (codes <= high), None)
        return codes

    def labels(self, codes: pl.Series) -> pl.Series:
        """Each code's label, or the code itself as text where it has none."""
        codes = self.without_missing(codes)
        return codes.replace_strict(self._levels(codes), default=None, return_dtype=pl.String)

    def typed(self, codes: pl.Series, notify: Callable[..., None]) -> pl.Series:
        """A factor in code order; but numbers if, like an age with 99 for no answer, few have labels."""
        codes = self.without_missing(codes)
        levels = self._levels(codes)
        labelled = [code for code in levels if code in self.meanings]
        if not labelled:
            return codes
        if codes.dtype != pl.String and len(labelled) < _LABELLED_SHARE * len(levels):
            shown = quoted(f"{number_label(code)} = {levels[code]}" for code in labelled)
            notify("partly_labelled", "files.partly_labelled", True, column=codes.name, labels=shown)
            return codes
        if bare := [label for code, label in levels.items() if code not in self.meanings]:
            notify("partly_labelled", "files.unlabelled", False, column=codes.name, values=quoted(bare))
        return self.labels(codes).cast(pl.Enum(list(levels.values())))

    def _levels(self, codes: pl.Series) -> dict[Any, str]:
        """The label of each code in use, in code order. Codes that share a label stay apart."""
        shared = Counter(map(tidy, self.meanings.values()))
        written = {
            c: c if isinstance(c, str) else number_label(c) for c in codes.drop_nulls().unique().sort()
        }
        bare = {text for code, text in written.items() if code not in self.meanings}
        levels = {}
        for code, text in written.items():
            label = tidy(self.meanings.get(code, ""))
            levels[code] = (
                f"{label} ({text})" if label and (shared[label] > 1 or label in bare) else label or text
            )
        return levels
