"""English and Spanish: the catalogues, the choice between them, and how numbers are written."""

from betahat.language.choice import LANGUAGES, current_code, set_language, using
from betahat.language.wording import Language, Message

__all__ = ["LANGUAGES", "Language", "Message", "current_code", "set_language", "using"]
