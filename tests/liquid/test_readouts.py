"""The p-delta pools, as perceptrons and as spiking cells."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

import synfire_brian as sb
from synfire_brian.liquid import PDeltaClassifier, PDeltaRegressor, SpikingPool, pattern_task
from synfire_brian.liquid.p_delta import directions


def published_rule(field, output, target, margin, tolerance):
    if output > target + tolerance and field >= 0:
        return -1
    if output < target - tolerance and field < 0:
        return 1
    if output <= target + tolerance and 0 <= field < margin:
        return 1
    return -1 if output >= target - tolerance and -margin < field < 0 else 0


def test_each_step_follows_the_published_rule():
    rng = np.random.default_rng(0)
    fields, targets = rng.normal(size=(300, 7)).round(1), rng.random(300)
    expected = [
        [published_rule(field, (row >= 0).mean(), target, 0.5, 0.15) for field in row]
        for row, target in zip(fields, targets, strict=True)
    ]
    assert directions(fields, targets, 0.5, 0.15).tolist() == expected


@pytest.mark.parametrize("batch_size", [1, 32])
def test_a_pool_learns_what_no_line_can(batch_size):
    points = np.random.default_rng(0).uniform(-1, 1, (1200, 2))
    band = np.where(np.abs(points[:, 0]) < 0.5, "inside", "outside")
    pool = PDeltaClassifier(batch_size=batch_size, tolerance=0.45, random_state=0)
    assert pool.fit(points[:800], band[:800]).score(points[800:], band[800:]) > 0.9
    assert pool.coef_.shape == (2, 51, 2)


def test_a_pool_follows_several_analog_targets():
    points = np.random.default_rng(0).uniform(100, 102, (2000, 3))
    targets = np.column_stack([points[:, 0] - points[:, 1], 50 * points[:, 2]])
    pool = PDeltaRegressor(random_state=0).fit(points[:1500], targets[:1500])
    assert pool.score(points[1500:], targets[1500:]) > 0.95


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [PDeltaClassifier, PDeltaRegressor])
def test_scikit_learns_own_checks(kind):
    results = check_estimator(kind(units=21), on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_spiking_pools_name_noisy_patterns():
    trials, labels = pattern_task(90, patterns=3, seed=0)
    names = np.array(["a", "b", "c"])[labels]
    liquid, pool = sb.Liquid(output="spikes", random_state=0), SpikingPool(random_state=0)
    machine = make_pipeline(liquid, pool).fit(trials[:60], names[:60])
    assert machine.score(trials[60:], names[60:]) == 1

    outputs = np.array(pool.outputs(liquid.spikes(trials[60:]))).swapaxes(1, 2)
    is_own = labels[60:, None] == np.arange(3)
    assert outputs.shape == (30, 3, 25)
    assert outputs[is_own].mean() > 0.8 > 0.15 > outputs[~is_own].mean()
    with pytest.raises(sb.SpecificationError, match="has 40 channels, but must have 135"):
        pool.predict(trials)


def test_a_seed_learns_the_same_on_any_number_of_threads():
    states = np.random.default_rng(0).random((300, 540))
    learned = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            pool = PDeltaClassifier(epochs=2, random_state=0).fit(states, np.arange(300) % 5)
        learned.append(pool.coef_)
    assert np.array_equal(*learned)
