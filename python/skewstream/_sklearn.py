"""Any of our learners as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _catalog, _tables
from ._components import Learner


class StreamClassifier(ClassifierMixin, BaseEstimator):
    """A stream learner with `partial_fit`. Rows are learned in order, once. NaN is a missing value.

    Parameters
    ----------
    learner
        A spec such as `"oob(size=20)"`, or one of our learners, of which an untrained copy is used.
    seed
        Fixes all randomness.
    """

    def __init__(self, learner: str | Learner = "auto", seed: int = 1) -> None:
        self.learner = learner
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _features(self, X: Any, *, reset: bool) -> Any:
        # A data frame keeps its categories, which a matrix of numbers could not hold.
        is_frame = _tables.is_pandas(X) or hasattr(X, "__arrow_c_stream__")
        X = validate_data(self, X, reset=reset, skip_check_array=is_frame, ensure_all_finite="allow-nan")
        if is_frame == hasattr(self, "feature_names_in_"):
            return X
        columns = [values for _, values in _tables.named_columns(X)]
        return dict(
            zip(getattr(self, "feature_names_in_", (f"x{i}" for i in range(len(columns)))), columns, strict=True)
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Forgets everything, then learns the rows."""
        self.__dict__.pop("model_", None)
        return self.partial_fit(X, y, sample_weight=sample_weight)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learns more rows. New classes may come at any time, so `classes` is optional."""
        is_first = not hasattr(self, "model_")
        features, y = self._features(X, reset=is_first), column_or_1d(y, warn=True)
        check_consistent_length(X, y, sample_weight)
        check_classification_targets(y)
        if sample_weight is not None and (
            np.ndim(sample_weight := np.asarray(sample_weight)) != 1 or not sample_weight.any()
        ):
            raise ValueError("sample_weight must be one weight for each row, and not all zero")
        model = (
            _catalog.learner(getattr(self.learner, "spec", str(self.learner)), self.seed) if is_first else self.model_
        )
        model.learn_many(features, y, sample_weight)
        known = [y, *([] if classes is None else [classes]), *([] if is_first else [self.classes_])]
        self.classes_: NDArray[Any] = np.unique(np.concatenate(known))
        self.model_: Learner = model
        return self

    def _answers(self, X: Any) -> tuple[NDArray[np.uint32], NDArray[np.float64], NDArray[np.intp]]:
        check_is_fitted(self, "model_")
        decisions, scores = self.model_._run(self._features(X, reset=False), None, None, predicts=True)
        return decisions, scores, np.searchsorted(self.classes_, self.model_.classes)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probabilities, with a column for each of `classes_`."""
        _, scores, columns = self._answers(X)
        probabilities = np.zeros((len(scores), len(self.classes_)))
        probabilities[:, columns] = scores
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label. `auto` decides for its metric, so this need not be the most probable one."""
        decisions, _, columns = self._answers(X)
        return self.classes_[columns[decisions]]
