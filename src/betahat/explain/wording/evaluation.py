"""How the AUC, the confusion statistics and the Hosmer-Lemeshow table arise from the fitted probabilities."""

from collections.abc import Sequence

import numpy as np

from betahat.document import Group, Math, Table, Text
from betahat.errors import quoted
from betahat.evaluation.confusion import Confusion
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow
from betahat.evaluation.roc import Roc
from betahat.explain.numbers.digits import DOUBLE, FINAL, USUAL, Figures, Numbers, needed
from betahat.explain.wording.page import Page

_MOST_GROUPS = 20
# Each rate as the cells of the matrix above and below its fraction bar.
_RATES = {
    "accuracy": ("tp tn", "n"),
    "sensitivity": ("tp", "tp fn"),
    "specificity": ("tn", "tn fp"),
    "ppv": ("tp", "tp fp"),
    "npv": ("tn", "tn fn"),
    "prevalence": ("tp fn", "n"),
    "detection_rate": ("tp", "n"),
    "detection_prevalence": ("tp fp", "n"),
    "f1": ("tp tp", "tp tp fp fn"),
}


def write_auc(page: Page, roc: Roc) -> None:
    page.step("worked_scores.auc_title")
    counts = {name: getattr(roc, name) for name in ("events", "others", "concordant", "tied", "discordant")}
    digits = DOUBLE if roc.whole else USUAL
    numbers = {name: page.number(count, digits) for name, count in counts.items()}
    page.say("worked_scores.auc", pairs=page.number(roc.events * roc.others, digits), **numbers)
    page.lines(
        page.line(
            r"\text{AUC} = \frac{C + T / 2}{n_1 n_0}",
            r"\frac{#c + #t / 2}{#a \cdot #b}",
            lambda c, t, a, b: (c + t / 2) / (a * b),
            FINAL,
            c=roc.concordant,
            t=roc.tied,
            a=roc.events,
            b=roc.others,
        )
    )
    page.say("worked_scores.auc_held_out" if roc.held_out else "worked_scores.auc_in_sample")
    page.notices(roc.notices)


def write_confusion(page: Page, found: Confusion, threshold: float) -> None:
    event, other = found.classes.event, found.classes.other
    counts = {"tp": found.tp, "fp": found.fp, "fn": found.fn, "tn": found.tn, "n": found.total}
    cell = {
        name: page.maths(f"#{name} = #count", count=page.number(counts[name]))
        for name in ("tp", "fp", "fn", "tn")
    }
    page.step("worked_scores.confusion_title")
    page.say("worked_scores.confusion", event=quoted([event]), threshold=page.number(threshold))
    page.blocks.append(
        Table(
            [page.text("judged.observed"), other, event],
            [[other, cell["tn"], cell["fp"]], [event, cell["fn"], cell["tp"]]],
            groups=[Group(""), Group(page.text("judged.predicted"), 2)],
            align="lcc",
        )
    )
    page.say("worked_scores.rates", total=page.number(found.total))
    statistics, rows = found.statistics(), []
    numbers = {name: page.number(count) for name, count in counts.items()}
    for name, parts in _RATES.items():
        source = " / ".join(map(_sum, parts))
        formula = page.maths(source, n=page.maths("n"))
        value = page.number(statistics[name], FINAL).text
        rows.append([page.text(f"judged.{name}"), formula, page.maths(source, **numbers), value])
    headers = [page.text(f"worked_scores.{name}") for name in ("statistic", "formula", "numbers", "value")]
    page.blocks.append(Table(headers, rows, align="lll."))
    _write_agreement(page, found, statistics)
    page.notices(found.notices, "approximate")


def write_hosmer_lemeshow(page: Page, test: HosmerLemeshow) -> None:
    groups = test.groups
    page.step("worked_scores.groups_title")
    page.say(
        "worked_scores.groups_fixed" if groups.cuts == "fixed" else "worked_scores.groups", asked=groups.asked
    )
    parts = (groups.events, groups.expected_events, groups.others, groups.expected_others)
    formula = r"\frac{(O_1 - E_1)^2}{E_1} + \frac{(O_0 - E_0)^2}{E_0}"
    usable = np.flatnonzero((groups.expected_events > 0) & (groups.expected_others > 0))
    if len(usable):
        page.say("worked_scores.one_group", number=int(usable[0]) + 1)
        example = {name: part[usable[0]] for name, part in zip("abcd", parts, strict=True)}
        filled = r"\frac{(#a - #b)^2}{#b} + \frac{(#c - #d)^2}{#d}"
        page.lines(page.line(formula, filled, _contribution, FINAL, **example))
    else:
        page.equation(formula)
    if len(usable) < len(groups):
        page.say("worked_scores.none_expected")
    statistic = Figures(np.array(test.statistic), FINAL + 1)
    terms = Figures(test.terms, needed(np.sum, statistic, test.terms, least=FINAL))
    digits = needed(_contribution, terms, *parts, least=FINAL) if len(groups) <= _MOST_GROUPS else FINAL
    limits = enumerate(zip(groups.lower, groups.upper, strict=True))
    columns: list[tuple[Text, Sequence[Text]]] = [
        (page.maths(r"\hat\pi"), [page.interval(*pair, 3, "(]" if k else "[]") for k, pair in limits]),
        (page.maths("n"), page.cells(groups.sizes)),
    ]
    for header, part in zip(("O_1", "E_1", "O_0", "E_0"), parts, strict=True):
        columns.append((page.maths(header), page.cells(part, digits)))
    columns.append((page.text("worked_scores.contribution"), page.cells(terms.values, terms.digits)))
    page.table(columns, most=_MOST_GROUPS)
    added: list[Math] = [page.maths("#term", term=page.number(term, terms.digits)) for term in test.terms]
    page.equation(
        r"\chi^2 = #terms = #total", terms=page.series(added), total=page.number(test.statistic, FINAL + 1)
    )
    if np.isfinite(test.p_value):
        key = "worked_scores.groups_held_out" if test.held_out else "worked_scores.groups_result"
        page.say(key, groups=len(groups), df=test.df, p=page.p_value(test.p_value))
    page.notices(test.notices)


def _write_agreement(page: Page, found: Confusion, statistics: dict[str, float]) -> None:
    page.say("worked_scores.balanced")
    rates = {"a": statistics["sensitivity"], "b": statistics["specificity"]}
    page.lines(
        page.line(
            r"\text{#balanced_accuracy}", r"\frac{#a + #b}{2}", lambda a, b: (a + b) / 2, FINAL, **rates
        )
    )
    events, called, total = found.tp + found.fn, found.tp + found.fp, found.total
    chance = (events * called + (total - events) * (total - called)) / total**2
    page.say("worked_scores.kappa")
    page.lines(
        page.line(
            "p_e",
            r"\frac{#a \cdot #b + #c \cdot #d}{#n^2}",
            lambda a, b, c, d, n: (a * b + c * d) / n**2,
            FINAL,
            a=events,
            b=called,
            c=total - events,
            d=total - called,
            n=total,
        ),
        page.line(
            r"\kappa = \frac{p_o - p_e}{1 - p_e}",
            r"\frac{#a - #e}{1 - #e}",
            lambda a, e: round((a - e) / (1 - e), 14),
            FINAL,
            a=statistics["accuracy"],
            e=chance,
        ),
    )
    if not found.whole:
        return
    page.say(
        "worked_scores.accuracy_test",
        right=int(found.tp + found.tn),
        total=int(total),
        interval=page.interval(statistics["accuracy_lower"], statistics["accuracy_upper"], FINAL),
        larger=int(max(events, total - events)),
        rate=page.number(statistics["no_information_rate"], FINAL),
        p=page.p_value(statistics["accuracy_p_value"]),
    )
    if found.fp == found.fn:
        page.say("worked_scores.mcnemar_equal")
        return
    page.say("worked_scores.mcnemar", p=page.p_value(statistics["mcnemar_p_value"]))
    page.lines(
        page.line(
            r"\chi^2 = \frac{(|#fp - #fn| - 1)^2}{#fp + #fn}",
            r"\frac{(|#a - #b| - 1)^2}{#a + #b}",
            lambda a, b: (abs(a - b) - 1) ** 2 / (a + b),
            FINAL,
            a=found.fp,
            b=found.fn,
        )
    )


def _contribution(*parts: Numbers) -> Numbers:
    events, expected_events, others, expected_others = parts
    pairs = (events, expected_events), (others, expected_others)
    return np.sum([np.where(o == e, 0, (o - e) ** 2 / e) for o, e in pairs], axis=0)


def _sum(cells: str) -> str:
    """The source of a sum of cells, in which a cell named twice is doubled."""
    names = cells.split()
    terms = [r"2 \cdot " * (names.count(name) == 2) + f"#{name}" for name in dict.fromkeys(names)]
    return terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"
