"""How a user of statsmodels and scikit-learn gets each feature. Each function takes a `Study`."""

import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import special
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from statsmodels.stats import sandwich_covariance
from statsmodels.stats.diagnostic_gen import test_chisquare_binning
from statsmodels.stats.outliers_influence import variance_inflation_factor

from benchmarks.problems import Problem, clusters


@dataclass(frozen=True)
class Study:
    linear: bool
    frame: pd.DataFrame
    x: np.ndarray  # rows × columns, the ones first
    y: np.ndarray
    fit: Any  # by formula
    smaller: Any = None  # without the last column

    def refit(self, columns: Any) -> Any:
        model = sm.OLS if self.linear else sm.Logit
        return model(self.y, self.x[:, columns], hasconst=True).fit(**({} if self.linear else {"disp": 0}))


@lru_cache(maxsize=1)
def _fitted(problem: Problem) -> Study:
    frame, linear = problem.frame.to_pandas(), problem.kind == "lm"
    fit = smf.ols(problem.formula, frame).fit() if linear else smf.logit(problem.formula, frame).fit(disp=0)
    return Study(linear, frame, fit.model.exog, fit.model.endog, fit)


def _forgetful(fit: Any) -> Any:
    """A copy of a result that remembers nothing computed after the fit."""
    results = copy.copy(fit._results)
    results._cache = {}
    return type(fit)(results)


def study(problem: Problem, nested: bool) -> Study:
    fitted = _fitted(problem)
    return replace(fitted, fit=_forgetful(fitted.fit), smaller=fitted.refit(np.s_[:-1]) if nested else None)


def predict(study: Study) -> Any:
    return study.fit.predict(study.frame)


def predict_interval(study: Study) -> Any:
    return study.fit.get_prediction(study.frame).conf_int()[:, 0]


def augment(study: Study) -> Any:
    link = study.fit.predict(study.frame, which="linear")
    return study.frame.assign(link=link, prediction=special.expit(link), odds=np.exp(link))["prediction"]


def residuals(study: Study) -> Any:
    return study.fit.resid if study.linear else study.fit.resid_dev


def summary(study: Study) -> Any:
    str(study.fit.summary())
    return study.fit.params


def confint(study: Study) -> Any:
    return study.fit.conf_int()


def odds_ratios(study: Study) -> Any:
    return np.exp(study.fit.conf_int().assign(ratio=study.fit.params, p=study.fit.pvalues))[[0, 1]]


def roc(study: Study) -> float:
    return metrics.roc_auc_score(study.y, study.fit.predict())


def confusion(study: Study) -> Any:
    return study.fit.pred_table()


def hosmer_lemeshow(study: Study) -> float:
    chance = study.fit.predict()
    observed, expected = np.column_stack([study.y, 1 - study.y]), np.column_stack([chance, 1 - chance])
    return test_chisquare_binning(observed, expected, sort_var=chance, bins=10).statistic


def calibration(study: Study) -> Any:
    chance = study.fit.predict()
    observed, _ = calibration_curve(study.y, chance, n_bins=10, strategy="quantile")
    line = _logistic(intercept=True).fit(special.logit(chance)[:, None], study.y)
    return [*observed, metrics.brier_score_loss(study.y, chance), line.coef_.item()]


def gains(study: Study) -> Any:
    deciles = pd.qcut(study.fit.predict(), 10, labels=False)
    return study.frame["y"].groupby(deciles).agg(["size", "sum"])["sum"][::-1]


def errors(study: Study) -> Any:
    fitted = study.fit.predict()
    scores = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    return [score(study.y, fitted) for score in scores]


def anova(study: Study) -> Any:
    if study.linear:
        return sm.stats.anova_lm(study.fit, typ=1)["F"][:-1]
    smaller = [study.refit(np.s_[:width]).llf for width in range(1, study.x.shape[1])]
    return 2 * np.diff([*smaller, study.fit.llf])


def anova_type2(study: Study) -> Any:
    if study.linear:
        return sm.stats.anova_lm(study.fit, typ=2)["F"][:-1]
    columns = np.arange(study.x.shape[1])
    return [2 * (study.fit.llf - study.refit(columns != at).llf) for at in columns[1:]]


def compare(study: Study) -> float:
    if study.linear:
        return study.fit.compare_f_test(study.smaller)[0]
    return 2 * (study.fit.llf - study.smaller.llf)


def wald_test(study: Study) -> float:
    return study.fit.wald_test("x1 = x2, x3 = 0", scalar=True).statistic


def robust(study: Study) -> Any:
    if study.linear:
        return study.fit.HC3_se
    return np.sqrt(np.diag(sandwich_covariance.cov_white_simple(study.fit, use_correction=False)))


def clustered(study: Study) -> Any:
    groups = clusters(len(study.y))
    covariance = sandwich_covariance.cov_cluster(study.fit, groups, use_correction=study.linear)
    count = groups.max() + 1
    return np.sqrt(np.diag(covariance) * (1 if study.linear else count / (count - 1)))


def vif(study: Study) -> Any:
    return [variance_inflation_factor(study.x, at) for at in range(1, study.x.shape[1])]


def influence(study: Study) -> Any:
    """Leverage, standardised residuals and Cook's distances; studentising would refit once for each row."""
    return study.fit.get_influence().cooks_distance[0]


def breusch_pagan(study: Study) -> float:
    return sm.stats.het_breuschpagan(study.fit.resid, study.x)[0]


def durbin_watson(study: Study) -> float:
    """The statistic alone: statsmodels has no p-value."""
    return sm.stats.durbin_watson(study.fit.resid)


def normality(study: Study) -> float:
    return sm.stats.jarque_bera(study.fit.resid)[2]


def marginal_effects(study: Study) -> Any:
    effects = study.fit.get_margeff()
    return np.column_stack([effects.margeff, effects.margeff_se])


def odds_ratio_table(study: Study) -> Any:
    return [np.exp(study.refit([0, at]).conf_int()[1, 0]) for at in range(1, study.x.shape[1])]


def validate(study: Study) -> float:
    if study.linear:
        model, folds = (
            Ridge(0, solver="cholesky", fit_intercept=False),
            KFold(10, shuffle=True, random_state=0),
        )
        return metrics.root_mean_squared_error(study.y, cross_val_predict(model, study.x, study.y, cv=folds))
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    link = cross_val_predict(_logistic(), study.x, study.y, cv=folds, method="decision_function")
    return metrics.roc_auc_score(study.y, link)


def _logistic(intercept: bool = False) -> LogisticRegression:
    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-7, fit_intercept=intercept)
