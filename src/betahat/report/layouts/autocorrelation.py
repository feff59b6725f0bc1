"""The Durbin-Watson test."""

from betahat.document import Document, KeyValues, Paragraph
from betahat.inference.autocorrelation import DurbinWatson
from betahat.language import Language


def lay_out(result: DurbinWatson, language: Language) -> Document:
    pairs = [
        ("DW", language.number(result.statistic, 5)),
        (language("testing.p_value"), language.p_value(result.p_value)),
        (language("diagnosis.lag_one"), language.number(result.autocorrelation)),
    ]
    keys = result.alternative.replace("-", "_"), result.method
    reading = Paragraph(" ".join(language(f"diagnosis.{key}") for key in keys))
    return Document(language("diagnosis.durbin_watson_title"), language, [KeyValues(pairs), reading])
