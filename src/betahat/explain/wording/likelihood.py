"""A generalised linear model and its likelihood, before the fit and at the estimates."""

import numpy as np

from betahat.document import Text
from betahat.engine.fit import Fit
from betahat.errors import quoted
from betahat.explain.numbers.digits import Figures
from betahat.explain.numbers.estimates import unit_covariance
from betahat.explain.numbers.iterations import logit_sums
from betahat.explain.numbers.rows import FirstRows
from betahat.explain.wording.data import write_equation
from betahat.explain.wording.page import Page
from betahat.explain.wording.significance import write_tests

# The link, its inverse with #eta to fill in, and the slope of that inverse.
LINKS = {
    "identity": ("#mu", "#eta", "1"),
    "log": (r"\ln #mu", "e^{#eta}", "#mu"),
    "inverse": (r"\frac{1}{#mu}", r"\frac{1}{#eta}", "-{#mu}^2"),
    "sqrt": (r"\sqrt{#mu}", "#eta^2", r"2 \eta"),
    "logit": (r"\ln \frac{#mu}{1 - #mu}", r"\frac{e^{#eta}}{1 + e^{#eta}}", "#mu (1 - #mu)"),
    "probit": (r"\Phi^{-1}(#mu)", r"\Phi(#eta)", r"\Phi'(\eta)"),
    "cloglog": (r"\ln(-\ln(1 - #mu))", r"1 - \exp(-e^{#eta})", r"\exp(\eta - e^\eta)"),
}
# The variance function, a row's log-likelihood but for constants, and its deviance.
_DISTRIBUTIONS = {
    "gaussian": ("1", r"\left[ -\frac{(y_i - \mu_i)^2}{2} \right]", r"\sum #m (y_i - \mu_i)^2"),
    "binomial": (
        r"\pi (1 - \pi)",
        r"\left[ y_i \ln \pi_i + (1 - y_i) \ln(1 - \pi_i) \right]",
        r"2 \sum #m \left[ y_i \ln \frac{y_i}{\pi_i} + (1 - y_i) \ln \frac{1 - y_i}{1 - \pi_i} \right]",
    ),
    "poisson": (
        r"\mu",
        r"(y_i \ln \mu_i - \mu_i)",
        r"2 \sum #m \left[ y_i \ln \frac{y_i}{\mu_i} - (y_i - \mu_i) \right]",
    ),
    "gamma": (
        r"\mu^2",
        r"\left[ -\frac{y_i}{\mu_i} - \ln \mu_i \right]",
        r"2 \sum #m \left[ \frac{y_i - \mu_i}{\mu_i} - \ln \frac{y_i}{\mu_i} \right]",
    ),
}


def is_logit(fit: Fit) -> bool:
    return fit.family.link.name == "logit"


def prior(fit: Fit) -> str:
    """How a row's prior weight is written: not at all if there are none."""
    return "m_i" if fit.schema.outcome.weights or len(fit.schema.formula.response) == 2 else ""


def outcome_sentence(page: Page, fit: Fit) -> Text:
    outcome = fit.schema.outcome
    if outcome.classes:
        event, other = quoted((outcome.classes.event, outcome.classes.other))
        return page.text("worked.outcome_binary", name=outcome.label, event=event, other=other)
    return page.text(
        "worked.outcome_share" if fit.family.is_binomial else "worked.outcome", name=outcome.label
    )


def write_model(page: Page, fit: Fit) -> None:
    family, predictor = fit.family, r"x^\top \beta" + " + o" * bool(fit.schema.formula.offsets)
    if is_logit(fit):
        page.step("worked_glm.logit_title")
        page.say("worked_glm.probability", predictor=page.maths(predictor))
        page.equation(
            r"\pi = \frac{e^\eta}{1 + e^\eta} = \frac{1}{1 + e^{-\eta}} \qquad 1 - \pi = \frac{1}{1 + e^\eta}"
        )
        page.say("worked_glm.odds")
        page.equation(
            r"\text{odds} = \frac{\pi}{1 - \pi} = e^\eta"
            rf" \\ \logit(\pi) = \ln \frac{{\pi}}{{1 - \pi}} = \eta = {predictor}"
        )
        return
    link, inverse, slope = LINKS[family.link.name]
    page.step("worked_glm.model_title")
    sentences = [page.text("worked_glm.model", family=family.name, link=family.link.name)]
    page.paragraph(sentences + [page.text("worked_glm.normal_curve")] * (family.link.name == "probit"))
    page.equation(
        rf"\eta = {link} = {predictor} \\ #mu = {inverse} \\ \frac{{d #mu}}{{d \eta}} = {slope}"
        rf" \\ V(#mu) = {_distribution(fit)[0]}",
        eta=page.maths(r"\eta"),
    )


def write_likelihood(page: Page, fit: Fit) -> None:
    m, (_, row, deviance) = prior(fit), _distribution(fit)
    page.step("worked_glm.likelihood_title")
    if is_logit(fit):
        page.say("worked_glm.likelihood_counts" if m else "worked_glm.likelihood_binary")
        product = (
            r"\pi_i^{m_i y_i} (1 - \pi_i)^{m_i (1 - y_i)}" if m else r"\pi_i^{y_i} (1 - \pi_i)^{1 - y_i}"
        )
        page.equation(
            rf"L(\beta) &= \prod {product} \\ \ell(\beta) &= \sum {m} {row} \\ &= {_logit_sums(m)}",
        )
    else:
        page.say("worked_glm.likelihood")
        page.equation(rf"\ell(\beta) = \sum {m} {row}")
    if not fit.family.has_likelihood:
        page.note("worked_glm.quasi")
    page.say("worked_glm.deviance")
    binary = fit.schema.outcome.classes is not None
    page.equation(r"D = -2 \, \ell(\beta)" if binary else "D = " + deviance.replace("#m", m))
    if fit.settings.method != "firth":
        page.say("worked_glm.score")
        factor = "" if fit.family.canonical else r"\frac{d{#mu}_i / d\eta_i}{V({#mu}_i)}"
        page.equation(rf"\sum {m} (y_i - {{#mu}}_i) {factor} \, x_i = 0")


def write_estimates(page: Page, fit: Fit, rows: FirstRows) -> None:
    page.step("worked_glm.estimates_title")
    page.say("worked_glm.estimates" if fit.converged else "worked_glm.estimates_unconverged")
    write_equation(
        page,
        fit,
        rows,
        r"\logit(\hat\pi)" if is_logit(fit) else r"\hat\eta",
        fit.estimates[fit.basis.columns],
    )
    binary = fit.schema.outcome.classes is not None
    if is_logit(fit):
        page.say("worked_glm.likelihood_value")
        a, b = logit_sums(fit)
        lines = [page.line(rf"\ell(\hat\beta) = {_logit_sums(prior(fit))}", "#a - #b", np.subtract, a=a, b=b)]
        if binary:
            lines.append(page.line(r"D = -2 \, \ell(\hat\beta)", r"-2 \cdot #l", lambda ll: -2 * ll, l=a - b))
        page.lines(*lines)
    page.say("worked_glm.deviances", deviance=page.number(fit.deviance), null=page.number(fit.null_deviance))
    if fit.family.has_likelihood and np.isfinite(fit.log_likelihood):
        count = fit.rank + fit.family.estimates_dispersion
        page.say("worked_glm.aic" if binary else "worked_glm.aic_constants", k=count)
        formula, filled = r"\text{AIC} = -2 \, \ell + 2 k", r"-2 \cdot #l + 2 \cdot #k"
        page.lines(page.line(formula, filled, lambda ll, k: 2 * k - 2 * ll, l=fit.log_likelihood, k=count))
    page.notices(fit.notices, "fractional_counts")


def write_standard_errors(page: Page, fit: Fit, source: str) -> None:
    """`source` is the key of the sentence that says which weights give the covariance."""
    inverse = page.maths(
        r"(X^\top \tilde W X)^{-1}" if fit.settings.method == "firth" else r"(X^\top W X)^{-1}"
    )
    page.step("worked_glm.errors_title")
    page.say(source)
    if fit.separation is None:
        page.equation(
            "#inverse = #values", inverse=inverse, values=page.matrix(Figures(unit_covariance(fit)))
        )
    if fit.family.estimates_dispersion:
        page.say("worked_glm.dispersion")
        formula = (
            rf"\hat\phi = \frac{{1}}{{n - p}} \sum \frac{{{prior(fit)} (y_i - {{#mu}}_i)^2}}{{V({{#mu}}_i)}}"
        )
        pearson = fit.dispersion * fit.df_residual
        page.lines(page.line(formula, r"\frac{#a}{#b}", np.divide, a=pearson, b=fit.df_residual))
    write_tests(page, fit, inverse)


def _distribution(fit: Fit) -> tuple[str, str, str]:
    return _DISTRIBUTIONS[fit.family.name.removeprefix("quasi")]


def _logit_sums(m: str) -> str:
    return rf"\sum {m} y_i \eta_i - \sum {m} \ln(1 + e^{{\eta_i}})"
