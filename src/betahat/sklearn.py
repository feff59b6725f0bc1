"""Estimators for scikit-learn's pipelines and searches. They are never penalised."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np

from betahat import api
from betahat.arrays import Floats
from betahat.errors import import_extra
from betahat.model import Model

import_extra("sklearn", "sklearn", "betahat.sklearn", install="scikit-learn")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets, type_of_target  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402

_FLOATS = (np.float64, np.float32)


class LinearRegression(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Least squares. After `fit`, `model_` has the standard errors, intervals and summary.

    An aliased column has a `coef_` of 0, and NaN in `model_.coef`.
    """

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=_FLOATS, y_numeric=True)
        self.model_ = _detached(api.lm(**_arguments(self, X, y, sample_weight)))
        self.intercept_, self.coef_ = _coefficients(self.model_, self.fit_intercept)
        return self

    def predict(self, X: Any) -> Floats:
        return _predict(self, X, "response")


class LogisticRegression(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Binary logistic regression for `classes_[1]`. After `fit`, `model_` has the inference.

    Under separation `coef_` holds infinities and predictions are 0 or 1; `method="firth"` avoids that.
    """

    def __init__(
        self,
        fit_intercept: bool = True,
        method: Literal["ml", "firth"] = "ml",
        tol: float = 1e-8,
        max_iter: int = 100,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.method = method
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=_FLOATS)
        check_classification_targets(y)
        if (kind := type_of_target(y, input_name="y")) != "binary":
            # scikit-learn's checks look for these very words.
            raise ValueError(f"Only binary classification is supported. The type of the target is {kind}.")
        self.classes_ = np.unique(y)
        arguments = _arguments(self, X, y == self.classes_[-1], sample_weight)
        self.model_ = _detached(
            api.logit(**arguments, method=self.method, tol=self.tol, max_iter=self.max_iter)
        )
        intercept, slopes = _coefficients(self.model_, self.fit_intercept)
        self.intercept_, self.coef_ = np.array([intercept]), slopes[None]
        self.n_iter_ = np.array([self.model_.statistics()["iterations"]])
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log odds. Infinite ones are given as the largest finite size, which metrics accept."""
        return np.nan_to_num(_predict(self, X, "link"))

    def predict_proba(self, X: Any) -> Floats:
        event = _predict(self, X, "response")
        return np.column_stack([1 - event, event])

    def predict(self, X: Any) -> Any:
        above = self.decision_function(X) > 0
        return self.classes_[above.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _arguments(estimator: Any, X: Floats, y: Any, weights: Any) -> dict[str, Any]:
    names = getattr(estimator, "feature_names_in_", None)
    weights = None if weights is None else np.asarray(weights, dtype=float)
    if weights is not None and not weights.ndim:
        weights = np.full(len(X), weights)
    columns = X if names is None else dict(zip(names, X.T, strict=True))
    return {"X": columns, "y": y, "weights": weights, "intercept": estimator.fit_intercept}


def _detached(model: Model) -> Model:
    """Estimators get pickled, and must not take the training rows along."""
    return Model(replace(model._fit, training=None))


def _coefficients(model: Model, intercept: bool) -> tuple[float, Floats]:
    estimates = model._fit.estimates.copy()
    estimates[model._fit.aliasing.columns] = 0
    return (float(estimates[0]), estimates[1:]) if intercept else (0.0, estimates)


def _predict(estimator: Any, X: Any, scale: str) -> Floats:
    check_is_fitted(estimator)
    return estimator.model_.predict(validate_data(estimator, X, dtype=_FLOATS, reset=False), scale)
