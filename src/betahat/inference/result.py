"""What the printable results of inference have in common."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from betahat.printable import Printable

if TYPE_CHECKING:
    from betahat.document import Shown


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Spoken(Printable):
    """A result that prints in its model's language."""

    lang: str | None = None  # None for the language in force

    def summary(self, lang: str | None = None, decimal: str = ".") -> "Shown":
        """The result as text for a terminal, which a notebook shows as rich output."""
        return super().summary(lang or self.lang, decimal)
