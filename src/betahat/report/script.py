"""An R script that refits a model, and compares R's estimates with its own."""

from collections import Counter
from collections.abc import Mapping

from betahat.design.design import block_rows
from betahat.design.formula import Expr, reference_of
from betahat.design.formula.reading import read
from betahat.design.formula.tree import chain
from betahat.design.outcome import count_labels
from betahat.design.schema import Variable
from betahat.engine.fit import Fit
from betahat.language import Language
from betahat.report import r_text as r
from betahat.report.r_data import CONVERSIONS, data_lines
from betahat.sources.rows import LOGICAL_LABELS, Factor, Rows, sort_labels
from betahat.sources.source import add

_RESHAPERS = ("factor", "as.factor", "relevel")
_NEED_A_FACTOR = ("relevel", "as.numeric", "as.double", "as.integer")


def r_script(fit: Fit, language: Language, *, most_embedded: int, portable: bool = False) -> str:
    """The script's text. See `data_lines` for the keywords."""
    recoded, renamed = _recoding(fit)
    if recoded:
        recoded.insert(0, r.comment(language("rscript.recoding")))
    parts = [
        [r.comment(language("rscript.title"))],
        data_lines(fit, language, most_embedded, portable),
        recoded,
        _fitting(fit, _formula(fit, renamed), language),
        _comparison(fit, language),
    ]
    if not all(line.isascii() or line.startswith("#") for lines in parts for line in lines):
        parts[0].append('if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))')
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _recoding(fit: Fit) -> tuple[list[str], dict[Expr, str]]:
    """Lines that fix the event and the levels, and the expressions that they turn into columns of `d`."""
    schema = fit.schema
    uses = Counter(name for expr in schema.exprs for name in expr.columns)
    new: dict[str, str] = {}
    own: dict[str, str] = {}
    renamed: dict[Expr, str] = {}

    def assign(expr: Expr, value: str) -> None:
        if expr.name and uses[expr.name] == 1:
            own[expr.name] = value
        else:  # other expressions still need the column as it is
            label = f"{expr.name}_" if expr.name else expr.label
            while label in uses:
                label += "_"
            new[label], renamed[expr] = value, r.name(label)

    if event := _event(fit):
        assign(schema.formula.response[0], event)
    for variable in schema.variables:
        if variable.levels and not _is_natural(fit, variable):
            column = _reshaped_column(variable)
            expr = column if column and uses[column.word] == 1 else variable.expr
            labels = r.vector(map(r.text, variable.levels))
            if column and (kind := schema.kinds[column.word]) in ("dates", "times"):  # `d` holds numbers
                assign(expr, f"factor({_value(column)}, {CONVERSIONS[kind].format(labels)}, {labels})")
            else:
                assign(expr, f"factor({_value(expr)}, levels = {labels})")
    factors = {
        name: f"as.factor(d[[{r.text(name)}]])"
        for expr in schema.exprs
        for name in _wanted_as_factors(expr)
        if schema.kinds[name] == "text" and name not in own
    }
    steps = (*factors.items(), *new.items(), *own.items())
    return [f"d[[{r.text(name)}]] <- {value}" for name, value in steps], renamed


def _value(expr: Expr) -> str:
    return f"d[[{r.text(expr.name)}]]" if expr.name else f"with(d, {expr.label})"


def _event(fit: Fit) -> str | None:
    """The outcome as 0 and 1, if R would not take it so by itself."""
    classes, expr = fit.schema.outcome.classes, fit.schema.formula.response[0]
    if classes is None:
        return None
    is_text = any(fit.schema.kinds[name] == "text" for name in expr.columns)
    if not is_text and (classes.event, classes.other) in (("1", "0"), ("TRUE", "FALSE")):
        return None
    labels = sorted({classes.event, classes.other, *(_spellings(fit, expr) if is_text else ())})
    coded = [(label, code) for label, code in zip(labels, classes.code(labels), strict=True) if code == code]
    codes = r.vector(f"{r.text(label)} = {r.number(code)}" for label, code in coded)
    return f"unname({codes}[as.character({_value(expr)})])"


def _spellings(fit: Fit, expr: Expr) -> list[str]:
    """Every way in which the rows write the outcome, such as "Sí" and "si"."""
    if fit.training is None:
        return []
    encoder = fit.training.encoder

    def labels(rows: Rows) -> Counter[str]:
        part = encoder.values(rows, [expr]).complete()[0].parts[expr]
        return count_labels(part) if isinstance(part, Factor) else Counter()

    return list(fit.training.inputs.source.reduce(labels, add, block_rows(1)))


def _is_natural(fit: Fit, variable: Variable) -> bool:
    """Whether R gives these levels in this order by itself. The order of text depends on its locale."""
    expr, levels = variable.expr, list(variable.levels or ())
    if fit.training is None or expr.name:
        return levels == list(LOGICAL_LABELS) and all(
            fit.schema.kinds[name] != "text" for name in expr.columns
        )
    part = fit.training.encoder.values(fit.training.inputs.source.head(), [expr]).parts[expr]
    if not isinstance(part, Factor) or part.order == "text":
        return False
    if part.order != "logical" and any(fit.schema.kinds[name] == "text" for name in expr.columns):
        return False
    ordered = sort_labels(levels if part.order == "number" else part.labels, part.order)
    return [label for label in ordered if label in levels] == levels


def _reshaped_column(variable: Variable) -> Expr | None:
    """The column of `factor(x)` or `relevel(x, "a")`, if giving it the levels gives them to the term."""
    expr = variable.expr
    while expr.calls(*_RESHAPERS):
        keeps_order = (
            reference_of(expr) == (variable.levels or ("",))[0]
            if expr.calls("relevel")
            else len(expr.operands) == 1
        )
        if not keeps_order:
            return None
        expr = expr.operands[0]
    return expr if expr.name else None


def _wanted_as_factors(expr: Expr) -> list[str]:
    """The columns that `expr` hands to functions that treat a factor and text differently."""
    if expr.calls(*_NEED_A_FACTOR) and expr.operands[0].name:
        return [expr.operands[0].word]
    return [name for operand in expr.operands for name in _wanted_as_factors(operand)]


def _formula(fit: Fit, renamed: Mapping[Expr, str]) -> str:
    """The formula written afresh from its tree, so that R reads what betahat read."""

    def written(expr: Expr) -> str:
        if expr in renamed:
            return renamed[expr]
        if expr.kind == "chain":
            return chain([Expr("text", written(operand)) for operand in expr.operands], expr.keys).label
        if expr.kind == "group":
            return f"({written(expr.operands[0])})"
        return expr.word + written(expr.operands[0]) if expr.kind == "prefix" else expr.label

    formula = fit.schema.formula
    left, right = read(formula.expanded, formula.columns)
    return f"{renamed.get(left, left.label)} ~ {written(right)}"


def _fitting(fit: Fit, formula: str, language: Language) -> list[str]:
    settings, family, weights = fit.settings, fit.family, fit.schema.outcome.weights
    arguments = ["data = d", *([f"weights = {weights.label}"] if weights else [])]
    if settings.method == "firth":
        return _firth(fit, formula, language)
    if settings.command == "glm":
        name = "Gamma" if family.name == "gamma" else family.name
        arguments.append(f"family = {name}(link = {r.text(family.link.name)})")
        arguments.append(f"control = list(epsilon = {settings.tol:g}, maxit = {settings.max_iter})")
    call = f"fit <- {settings.command}(\n  " + ",\n  ".join([formula, *arguments]) + "\n)"
    return [call, "print(summary(fit))", "try(print(confint(fit)))"]


def _firth(fit: Fit, formula: str, language: Language) -> list[str]:
    """logistf takes only outcomes of 0 and 1, so counts become a row of events and a row of the others."""
    outcome, response = fit.schema.outcome, fit.schema.formula.response
    weights = outcome.weights.label if outcome.weights else None
    lines = [r.comment(language("rscript.logistf"))]
    if outcome.classes is None:
        first = response[0].label
        counts = (first, response[1].label if len(response) == 2 else f"1 - ({first})")
        events, others = (f"({count}) * {weights}" if weights else count for count in counts)
        halves = (
            f"cbind(d, .event = {y}, .count = with(d, {count}))" for y, count in ((1, events), (0, others))
        )
        lines.append(f"d <- subset(rbind({', '.join(halves)}), .count > 0)")
        formula, weights = ".event" + formula.removeprefix(fit.schema.formula.response_label), ".count"
    arguments = [formula, "data = d", *([f"weights = {weights}"] if weights else [])]
    arguments.append("control = logistf::logistf.control(maxit = 200, gconv = 1e-8, xconv = 1e-8)")
    call = "fit <- logistf::logistf(\n  " + ",\n  ".join(arguments) + "\n)"
    return [*lines, call, "invisible(summary(fit))", "print(confint(fit))"]


def _comparison(fit: Fit, language: Language) -> list[str]:
    estimates = r.vector(r.number(float(f"{value:.10g}")) for value in fit.estimates)
    key = "rscript.compare" if fit.separation is None else "rscript.separated"
    return [
        r.comment(language(key)),
        f"betahat <- {estimates}",
        "print(all.equal(unname(coef(fit)), betahat, tolerance = 1e-6))",
    ]
