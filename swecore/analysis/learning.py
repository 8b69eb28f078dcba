"""Learn tissue classes from labelled ROIs with scikit-learn, and test them on unseen tissue.

The shallow decision tree and the SVM are the classifier of Tran et al. (2021) and their stated
next step. Unlike that paper's curve, the ROC here is true against false positive rate.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from swecore.analysis.agreement import Confusion
from swecore.analysis.classifiers import Boundary, Interval, Leaf, Svm, Tree, log_features
from swecore.analysis.thresholds import Cuts, Thresholds, TissueClass
from swecore.analysis.training_set import LabelledMaps, TrainingSet, training_set
from swecore.analysis.tuning import palette
from swecore.maps import Quantity
from swecore.support.arrays import Array, FloatArray
from swecore.support.progress import SILENT, Progress

Learner = Literal["tree", "svm"]

LEARNERS: dict[Learner, str] = {"tree": "Decision tree", "svm": "Linear SVM"}


@dataclass(frozen=True, eq=False)
class Roc:
    """One class against all the others."""

    false_positive_rate: FloatArray
    true_positive_rate: FloatArray
    auc: float


@dataclass(frozen=True, eq=False)
class Learned:
    """thresholds: fitted to all the data. Give them to `classify` or `save_preset`.

    rocs (one for each class) and confusion: from held-out groups only.
    """

    thresholds: Thresholds
    rocs: tuple[Roc, ...]
    confusion: Confusion
    data: TrainingSet


def learn(
    labelled: Sequence[LabelledMaps],
    quantities: Sequence[Quantity],
    learner: Learner = "tree",
    *,
    extra_rules: int = 0,
    progress: Progress = SILENT,
) -> Learned:
    """Fit a classifier, and validate it by leaving out each acquisition or ROI in turn.

    A tree gets one rule for each class, and up to `extra_rules` more. Every class weighs the same,
    and so does every ROI of a class. Too few ROIs to validate on raise `InputError`.
    """
    data = training_set(labelled, quantities)  # Any refusal comes before the slow import.
    from sklearn.metrics import auc, confusion_matrix, roc_curve

    features = features_for(learner, data.values, data.quantities)
    model = estimator(learner, len(data.names) + extra_rules)
    score = model.decision_function if learner == "svm" else model.predict_proba
    scores, predicted = _held_out(model, score, features, data, progress)
    rocs = []
    for label, column in enumerate(scores.T):
        false_rate, true_rate, _ = roc_curve(data.labels == label, column)
        rocs.append(Roc(false_rate, true_rate, float(auc(false_rate, true_rate))))
    model.fit(features, data.labels)
    classifier = (_as_tree if learner == "tree" else _as_svm)(model, data.quantities)
    cuts = _as_cuts(classifier, len(data.names))
    colors = palette(len(data.names))
    thresholds = Thresholds(
        name=f"{LEARNERS[learner]} (learned)",
        source=(
            f"Learned from {data.roi_count} labelled ROIs. Mean AUC "
            f"{np.mean([roc.auc for roc in rocs]):.2f}, leaving out each {data.unit} in turn."
        ),
        classes=[TissueClass(name=n, color=c) for n, c in zip(data.names, colors, strict=True)],
        cuts=cuts,
        classifier=None if cuts else classifier,
    )
    return Learned(
        thresholds, tuple(rocs), Confusion(confusion_matrix(data.labels, predicted)), data
    )


def estimator(learner: Learner, rule_count: int) -> Any:
    """The SVM is linear, so that tissue stiffer than any it has seen is not classed at random."""
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    if learner == "svm":
        return SVC(kernel="linear", class_weight="balanced")
    return DecisionTreeClassifier(
        max_leaf_nodes=rule_count, class_weight="balanced", random_state=0
    )


def features_for(
    learner: Learner, values: FloatArray, quantities: Sequence[Quantity]
) -> FloatArray:
    """What `estimator` is given, from (cell, quantity) values in SI."""
    return log_features(list(values.T), quantities) if learner == "svm" else values


def _held_out(
    model: Any,
    score: Callable[[FloatArray], FloatArray],
    features: FloatArray,
    data: TrainingSet,
    progress: Progress,
) -> tuple[FloatArray, Array]:
    """Each cell's (cell, class) scores and class, from a fit that never saw its group."""
    scores, predicted = np.empty((len(features), len(data.names))), np.empty_like(data.labels)
    groups = np.unique(data.groups)
    for done, group in enumerate(groups):
        progress.report(done / len(groups))
        unseen = data.groups == group
        model.fit(features[~unseen], data.labels[~unseen])
        fold = score(features[unseen])
        scores[unseen] = fold if fold.ndim == 2 else np.column_stack([-fold, fold])
        predicted[unseen] = model.predict(features[unseen])
    return scores, predicted


def _as_tree(model: Any, quantities: tuple[Quantity, ...]) -> Tree:
    """The leaves from low values to high, with sibling leaves of one class joined."""
    tree = model.tree_

    def leaves(node: int, box: tuple[Interval, ...]) -> Iterator[Leaf]:
        if tree.children_left[node] < 0:
            yield Leaf(intervals=box, tissue_class=int(tree.value[node].argmax()))
            return
        axis, cut = tree.feature[node], float(tree.threshold[node])
        sides = (tree.children_left, {"up_to": cut}), (tree.children_right, {"above": cut})
        rules = [
            rule
            for children, limit in sides
            for rule in leaves(
                children[node], (*box[:axis], box[axis].replace(**limit), *box[axis + 1 :])
            )
        ]
        is_uniform = len({rule.tissue_class for rule in rules}) == 1
        yield from [rules[0].replace(intervals=box)] if is_uniform else rules

    return Tree(quantities=quantities, rules=tuple(leaves(0, (Interval(),) * len(quantities))))


def _as_svm(model: Any, quantities: tuple[Quantity, ...]) -> Svm:
    # With two classes alone, scikit-learn reverses LIBSVM's sign.
    sign = -1 if len(model.classes_) == 2 else 1
    boundaries = (
        Boundary(weights=(sign * weights).tolist(), offset=sign * float(offset))
        for weights, offset in zip(model.coef_, model.intercept_, strict=True)
    )
    return Svm(quantities=quantities, boundaries=tuple(boundaries))


def _as_cuts(classifier: Tree | Svm, class_count: int) -> tuple[Cuts, ...]:
    """Ordinary, draggable cuts, if this is a tree that slices one quantity into the classes."""
    if not isinstance(classifier, Tree):
        return ()
    rules = classifier.rules
    used = {i for rule in rules for i, each in enumerate(rule.intervals) if each != Interval()}
    if len(used) != 1 or [rule.tissue_class for rule in rules] != list(range(class_count)):
        return ()
    (axis,) = used
    values = tuple(rule.intervals[axis].limits[0] for rule in rules[1:])
    return (Cuts(quantity=classifier.quantities[axis], values=values),)
