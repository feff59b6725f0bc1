"""From any printable result to its document."""

from importlib import import_module

from betahat.document import Document, Shown
from betahat.language import Language


def lay_out(result: object, language: Language, layout: str = "") -> Document:
    """The result's title and blocks, by the `lay_out` of its namesake in `layouts`, or of `layout`."""
    name = layout or type(result).__module__.rpartition(".")[2]
    return import_module(f"betahat.report.layouts.{name}").lay_out(result, language)


def show(result: object, lang: str | None, decimal: str) -> Shown:
    return Shown(lay_out(result, Language.of(lang, decimal)))
