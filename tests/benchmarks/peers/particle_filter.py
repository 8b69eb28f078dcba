"""One pass over a row, with q and σ given. `published_filters` runs this script."""

import numpy as np
import particles
from particles.collectors import Moments

from swecore.methods.arrival_time.particle_filter import MarkovModel, ParticleParameters, posterior
from tests.benchmarks.peers.comparison import Comparison, row
from tests.methods.arrival_time.arrival_plots import PITCH_M, random_plot

MODEL, PARAMETERS = MarkovModel(keep=0.96, noise_s=1e-4), ParticleParameters()
SLOWNESSES = 1 / PARAMETERS.fastest_speed_m_s, 1 / PARAMETERS.slowest_speed_m_s


class ArrivalModel(particles.FeynmanKac):
    """The paper's model as a bootstrap filter. A particle is (time, slowness)."""

    def __init__(self, time_s):
        super().__init__(len(time_s))
        self.time_s, self.rng = time_s, np.random.default_rng(0)

    def M0(self, count):
        time_s = self.rng.normal(self.time_s[0], MODEL.noise_s, count)
        return np.column_stack([time_s, self.rng.uniform(*SLOWNESSES, count)])

    def M(self, t, before):
        is_kept = self.rng.random(len(before)) < MODEL.keep
        slowness = np.where(is_kept, before[:, 1], self.rng.uniform(*SLOWNESSES, len(before)))
        return np.column_stack([before[:, 0] + slowness * PITCH_M, slowness])

    def logG(self, t, before, now):
        return -0.5 * ((now[:, 0] - self.time_s[t]) / MODEL.noise_s) ** 2


def peer_slowness(time_s):
    mean = Moments(mom_func=lambda weights, states: weights @ states[:, 1])
    run = particles.SMC(fk=ArrivalModel(time_s), N=PARAMETERS.particles, collect=[mean])
    run.run()
    return run.summaries.moments


def main():
    rng = np.random.default_rng(0)
    _, times, true = zip(*(random_plot(rng, noise_s=MODEL.noise_s) for _ in range(40)), strict=True)
    comparison = Comparison(
        work="Particle filter, 1000 particles, 64 points",
        peer_name="`particles` (no smoothing)",
        peer=lambda: [peer_slowness(each) for each in times],
        ours=lambda: [posterior(each, PITCH_M, MODEL, PARAMETERS).slowness_s_m for each in times],
        error=lambda found: 100 * np.mean(abs(np.array(true)[:, :-1] / np.array(found)[:, 1:] - 1)),
        error_unit="% in speed",
        peer_items=len(times),
        our_items=len(times),
    )
    print(row(comparison), flush=True)


if __name__ == "__main__":
    main()
