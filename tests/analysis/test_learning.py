import numpy as np
import pytest
from scipy.stats import norm

from swecore.analysis.learning import estimator, features_for, learn
from swecore.analysis.presets import load_preset, save_preset
from swecore.analysis.thresholds import NO_CLASS, classify
from swecore.analysis.training_set import LabelledMaps
from swecore.maps import Quantity
from swecore.support.errors import Cancelled, InputError
from swecore.support.progress import Progress
from tests.analysis.exact_maps import (
    box,
    image_grid,
    liver_maps,
    millimetres,
    viscous_maps,
    youngs_maps,
)

E = (Quantity.YOUNGS_MODULUS,)
BOTH = Quantity.ELASTICITY, Quantity.VISCOSITY
GRID = image_grid(0.5, 0.5)
Z, X = millimetres(GRID)
LIVER_ROIS = box(3, 3, 2, 2, "Fibrosis"), box(8, 2, 2, 2, "Cirrhosis"), box(2, 11.3, 2, 2, "Normal")
PAIR = box(-10, 20, 16, 30, "Left"), box(10, 20, 16, 30, "Right")


def livers(noise, rois=LIVER_ROIS):
    return [LabelledMaps(f"Liver {seed}", liver_maps(noise, seed), rois) for seed in range(3)]


def test_a_tree_on_one_quantity_becomes_ordinary_thresholds():
    learned = learn(livers(0.02), [Quantity.ELASTICITY])
    assert learned.thresholds.names == ("Normal", "Fibrosis", "Cirrhosis")
    assert learned.thresholds.cuts[0].values == pytest.approx((2310, 3620), rel=0.03)
    assert learned.thresholds.describe()[0].startswith("Cirrhosis: Shear elasticity μ₁ ≥ 3.")
    assert [roc.auc for roc in learned.rocs] == [1, 1, 1]
    assert (learned.data.unit, learned.confusion.agreement) == ("acquisition", 1)


@pytest.mark.parametrize("learner", ["tree", "svm"])
@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("quantities", [E, BOTH], ids=["one", "two"])
def test_a_saved_classifier_predicts_as_scikit_learn(learner, class_count, quantities, tmp_path):
    learned = learn(livers(0.3, LIVER_ROIS[:class_count]), quantities, learner, extra_rules=4)
    save_preset(tmp_path / "learned.json", learned.thresholds)
    loaded = load_preset(tmp_path / "learned.json")
    assert loaded == learned.thresholds

    model = estimator(learner, class_count + 4)
    model.fit(features_for(learner, learned.data.values, quantities), learned.data.labels)
    unseen = liver_maps(0.6, seed=9)
    values = np.column_stack([unseen[quantity].ravel() for quantity in quantities])
    expected = model.predict(features_for(learner, values, quantities))
    assert np.array_equal(classify(unseen, loaded).ravel(), expected)


def test_a_classifier_leaves_holes_and_other_quantities_unclassed():
    svm = learn(livers(0.1), BOTH, "svm").thresholds
    classes = classify(viscous_maps(GRID, np.where(X < 0, np.nan, 200), 50), svm)
    assert np.array_equal(classes, np.where(X < 0, NO_CLASS, 2))
    assert (classify(youngs_maps(GRID, 5), svm) == NO_CLASS).all()


def test_auc_matches_that_of_two_normal_distributions():
    random, labelled = np.random.default_rng(0), []
    for _ in range(4):
        kpa = 10 * np.exp(0.2 * (X > 0) + random.normal(0, 0.2, GRID.shape))
        labelled.append(LabelledMaps("", youngs_maps(GRID, kpa), PAIR))
    for roc in learn(labelled, E, "svm").rocs:
        assert roc.auc == pytest.approx(norm.cdf(1 / np.sqrt(2)), abs=0.01)


def test_labels_that_mean_nothing_score_no_better_than_chance():
    """Each ROI is uniform, so validation across pixels would let the tree score perfectly."""
    labelled = [
        LabelledMaps("", youngs_maps(GRID, np.where(X < 0, kpa, kpa + 1)), PAIR)
        for kpa in (10, 12, 14, 16)
    ]
    assert learn(labelled, E, extra_rules=8).confusion.agreement <= 0.5


def test_one_acquisition_is_validated_across_rois_that_lie_apart():
    def labelled(gap):
        rois = [box(x, z, 4, 4, str(x)) for x in (-9, 9) for z in (10, 14 + gap)]
        rois.append(box(90, 9, 4, 4, "9"))
        return [LabelledMaps("", youngs_maps(GRID, np.where(X < 0, 5, 50)), rois)]

    data = learn(labelled(gap=3), E).data
    assert (data.unit, data.roi_count, data.empty_rois) == ("ROI", 4, 1)
    with pytest.raises(InputError, match="Too few ROIs of -9, 9"):
        learn(labelled(gap=1), E)


def test_plain_refusals():
    with pytest.raises(InputError, match="at least two classes"):
        learn(livers(0, LIVER_ROIS[:1]), E)
    with pytest.raises(InputError, match="at least two classes"):
        learn([], E)
    with pytest.raises(InputError, match="Push has no map of Shear elasticity"):
        learn([LabelledMaps("Push", youngs_maps(GRID, 5), PAIR)], BOTH)


def test_learning_can_be_cancelled():
    with pytest.raises(Cancelled):
        learn(livers(0.1), E, progress=Progress(is_cancelled=lambda: True))
