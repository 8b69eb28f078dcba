import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swecore.methods.arrival_time.particle_filter import (
    MarkovModel,
    ParticleParameters,
    estimate_model,
    fit_row,
    posterior,
)
from tests.methods.arrival_time.arrival_plots import PITCH_M, random_plot


def exact_slowness(time_s, model, parameters, levels=121, bins=700):
    """The posterior mean by the forward–backward algorithm, on a grid of slopes and times."""
    step_s = PITCH_M / parameters.slowest_speed_m_s / levels
    moves = np.arange(round(PITCH_M / parameters.fastest_speed_m_s / step_s), levels + 1)
    grid_s = time_s[0] - 5 * model.noise_s + step_s * np.arange(bins * 3)
    likelihood = np.nan_to_num(
        np.exp(-(((grid_s - time_s[:, None]) / model.noise_s) ** 2) / 2), nan=1
    )

    def mixed(p):
        return model.keep * p + (1 - model.keep) * p.mean(axis=0)

    def moved(p, sign):
        return np.array([np.roll(row, sign * move) for row, move in zip(p, moves, strict=True)])

    forward = [np.tile(likelihood[0], (len(moves), 1))]
    for each in likelihood[1:]:
        forward.append(moved(mixed(forward[-1]), 1) * each)
    backward, means = np.ones_like(forward[0]), []
    for ahead, each in zip(forward[:0:-1], likelihood[:0:-1], strict=True):
        weights = (ahead * backward).sum(axis=1)
        means.append(weights @ moves / weights.sum() * step_s / PITCH_M)
        backward = mixed(moved(backward * each, -1))
    return means[::-1]


def test_the_smoother_converges_on_the_exact_posterior():
    _, time_s, _ = random_plot(np.random.default_rng(3), points=24)
    time_s[9:11] = np.nan
    model, parameters = MarkovModel(0.9, 1e-4), ParticleParameters(particles=10_000)
    found = posterior(time_s, PITCH_M, model, parameters).slowness_s_m[1:]
    assert_allclose(found, exact_slowness(time_s, model, parameters), rtol=0.05)


@pytest.mark.parametrize("noise_s", [2e-5, 1e-4])
def test_q_and_sigma_come_from_the_data(noise_s):
    rng = np.random.default_rng(0)
    rows = [random_plot(rng, noise_s=noise_s)[1] for _ in range(30)]
    models = [estimate_model(each, PITCH_M, ParticleParameters()) for each in rows]
    keep, sigma = np.median(models, axis=0)
    assert sigma == pytest.approx(noise_s, rel=0.2)
    assert (1 - keep) * 63 == pytest.approx(2, abs=1)


def test_q_falls_as_interfaces_crowd():
    def keep(layer_points):
        slowness = np.where(np.arange(96) // layer_points % 2, 0.25, 1.0)
        time_s = slowness.cumsum() * PITCH_M + np.random.default_rng(0).normal(0, 2e-5, 96)
        return estimate_model(time_s, PITCH_M, ParticleParameters()).keep

    assert keep(96) > 0.98 > keep(12) > 0.85


def test_the_seed_alone_decides_the_random_numbers():
    distance_m, time_s, _ = random_plot(np.random.default_rng(0))
    first, other, again = (
        fit_row(distance_m, time_s, ParticleParameters(seed=seed)).slowness_s_m
        for seed in (0, 1, 0)
    )
    assert_array_equal(first, again)
    assert 0 < np.median(np.abs(other / first - 1)) < 0.05
