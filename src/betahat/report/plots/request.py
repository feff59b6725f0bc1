"""What a plot is asked to show."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from betahat.design.design import Design
from betahat.design.learning import held_out_design
from betahat.document.phrases import level_text
from betahat.engine.fit import Fit
from betahat.errors import OptionError, check_level, quoted, suggestion
from betahat.evaluation.fitted import ModelScores, model_scores
from betahat.inference.intervals import Intervals
from betahat.inference.profile import profile_seconds
from betahat.language import Language
from betahat.sources.source import Table

_PROFILE_SECONDS = 0.5


class Options(TypedDict, total=False):
    """Every kind's options; each kind takes some. None stands for the default."""

    x: str | Sequence[str] | None
    by: str | None
    at: Mapping[str, float | str | bool] | None
    xlim: tuple[float, float] | None
    percent: bool | None
    threshold: float | str | None
    groups: int | None
    level: float | None
    method: str | None
    per: Mapping[str, float] | None
    terms: str | Sequence[str] | None


@dataclass(frozen=True)
class Request:
    fit: Fit
    words: Language
    options: Options
    data: Table | None
    scores: ModelScores | None
    intervals: Intervals | None

    @property
    def level(self) -> float:
        return self.options.get("level") or (self.intervals.level if self.intervals else 0.95)

    @property
    def level_text(self) -> str:
        return level_text(self.words, self.level)

    @property
    def design(self) -> Design:
        """The hold-out's rows if there is one, else the fitted rows."""
        fit = self.fit
        return fit.rows if self.data is None else held_out_design(fit.schema, fit.basis.centres, self.data)

    def model_scores(self) -> ModelScores:
        """The hold-out's scores if there is one, else those of the fitted rows."""
        if self.scores is not None and (self.scores.held_out or self.data is None):
            return self.scores
        return model_scores(self.fit, self.data)

    def columns(self) -> list[int] | None:
        """The coefficients that `terms=` picks, by their own names or by their terms'."""
        if (asked := self.options.get("terms")) is None:
            return None
        schema = self.fit.schema
        known = {term.label: schema.columns_of(k).tolist() for k, term in enumerate(schema.formula.terms)}
        known |= {name: [j] for j, name in enumerate(schema.names)}
        known = {name.replace("`", ""): places for name, places in known.items()} | known
        return list(dict.fromkeys(j for name in choose("terms", asked, known) for j in known[name]))


def check_options(kind: str, options: Options, allowed: Collection[str]) -> None:
    """Refuse an option that `kind` does not take, or one of the wrong type."""
    for name, value in options.items():
        if value is None:
            continue
        if name not in allowed:
            choices, hint = ", ".join((*allowed, "ax")), suggestion(name, allowed)
            raise OptionError("plots.unknown_option", kind=kind, option=name, choices=choices, hint=hint)
        if name == "level":
            check_level(value)
        elif name == "percent" and not isinstance(value, bool):
            raise OptionError("plots.bad_percent", value=repr(value))
        elif name == "at" and not isinstance(value, Mapping):
            raise OptionError("plots.bad_at", value=repr(value))


def choose(option: str, asked: object, known: Collection[str], most: int | None = None) -> list[str]:
    """The names that an option gives, one or a list, each of them among `known`."""
    names = list(asked) if isinstance(asked, list | tuple) and asked else [asked]
    for name in names:
        if not isinstance(name, str) or name not in known:
            hint = suggestion(str(name), known)
            raise OptionError(
                "plots.unknown_name", option=option, name=str(name), hint=hint, names=quoted(known)
            )
    if most is not None and len(names) > most:
        raise OptionError("plots.too_many", option=option, given=len(names), limit=most)
    return list(map(str, names))


def can_profile(fit: Fit) -> bool:
    """Whether the fit has its rows, and is small enough to profile without a wait."""
    return fit.training is not None and profile_seconds(fit) < _PROFILE_SECONDS
