"""From an example's file to each method's map: warm in Python, and as a whole command."""

from swecore.export.plain import write_acquisition
from swecore.io.inputs import Input
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.simulation.examples import load_example
from tests.benchmarks.measures import amount, header, row, scratch, swecore, usual_time, verdict

LIMITS_S = {
    "needle-phantom": {
        "auto": 2,
        "particle-filter": 1,
        "piecewise-linear": 1,
        "cross-correlation": 0.5,
    },
    "push-liver": {"auto": None, "dispersion": None},
    "needle-vibration": {"auto": None},
    "liver-wave": {"ekf": 0.1, "wave-inversion": 1},
}


def example_file(name):
    path = scratch(f"{name}.npz")
    if not path.exists():
        write_acquisition(path, load_example(name))
    return str(path)


def final_map(path, method):
    return Pipeline().result(Input(path=path), Settings(method=method))


def preview(path):
    assert Pipeline().preview(Input(path=path), Settings())


def main():
    header("Example and method", "Warm", "Target", "`swecore reconstruct`")
    warm_s = usual_time(preview, example_file("needle-phantom"))
    row("needle-phantom, preview", amount(warm_s, "s"), verdict(warm_s, 0.5, "s"), "")
    for name, limits_s in LIMITS_S.items():
        path = example_file(name)
        for method, limit_s in limits_s.items():
            warm_s = usual_time(final_map, path, method)
            command = "reconstruct", path, "-o", scratch("maps.npz"), "--method", method
            command_s = usual_time(swecore, *command, repeats=1)
            judged = verdict(warm_s, limit_s, "s")
            row(f"{name}, `{method}`", amount(warm_s, "s"), judged, amount(command_s, "s"))


if __name__ == "__main__":
    main()
