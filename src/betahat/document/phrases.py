"""What summaries, worked solutions and plots all word alike."""

from collections.abc import Iterable

from betahat.document.nodes import Block, Callout
from betahat.errors import Notice
from betahat.language import Language


def callouts(notices: Iterable[Notice], language: Language) -> list[Block]:
    """Notices as notes, the serious ones as warnings."""
    return [Callout(language.word(n.wording), "warning" if n.serious else "note") for n in notices]


def level_text(language: Language, level: float) -> str:
    """A confidence level as a percentage."""
    return language("common.percent", number=language.number(100 * level, 8))


def separated(language: Language, figures: Iterable[str]) -> str:
    """Figures in a row, parted by a sign that is not the decimal mark."""
    return ("; " if language.decimal == "," else ", ").join(figures)
