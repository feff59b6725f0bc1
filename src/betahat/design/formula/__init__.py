"""R's formula language, without eval: text to terms, and terms to values on runs of rows."""

from betahat.design.formula.coding import full_coding
from betahat.design.formula.evaluation import evaluate
from betahat.design.formula.factors import is_explicit_factor, reference_of
from betahat.design.formula.learning import learn
from betahat.design.formula.terms import Formula, Term, parse_formula
from betahat.design.formula.tree import Expr, column
from betahat.design.formula.values import Learned, Matrix, Value

__all__ = [
    "Expr",
    "Formula",
    "Learned",
    "Matrix",
    "Term",
    "Value",
    "column",
    "evaluate",
    "full_coding",
    "is_explicit_factor",
    "learn",
    "parse_formula",
    "reference_of",
]
