"""The mixin through which results print themselves."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from betahat.document import Shown


class Printable:
    """A result that `report.results` knows how to lay out. Declare its dataclass with `repr=False`."""

    def summary(self, lang: str | None = None, decimal: str = ".") -> "Shown":
        """The result as text for a terminal, which a notebook shows as rich output."""
        from betahat.report.results import show  # the package's one upward import

        return show(self, lang, decimal)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
