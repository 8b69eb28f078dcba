"""From an example's file to each method's map: warm in Python, and as a whole command."""

from swecore.export.plain import write_acquisition
from swecore.io.inputs import Input
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.simulation.examples import load_example
from tests.benchmarks.measures import amount, header, row, scratch, swecore, usual_time

METHODS = {
    "needle-phantom": ("auto", "particle-filter", "piecewise-linear", "cross-correlation"),
    "push-liver": ("auto", "dispersion"),
    "needle-vibration": ("auto",),
    "tilted-needle": ("auto",),
    "liver-wave": ("ekf", "wave-inversion"),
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
    header("Example and method", "Warm", "`swecore reconstruct`")
    warm_s = usual_time(preview, example_file("needle-phantom"))
    row("needle-phantom, preview", amount(warm_s, "s"), "")
    for name, methods in METHODS.items():
        path = example_file(name)
        for method in methods:
            warm_s = usual_time(final_map, path, method)
            command = "reconstruct", path, "-o", scratch("maps.npz"), "--method", method
            command_s = usual_time(swecore, *command, repeats=1)
            row(f"{name}, `{method}`", amount(warm_s, "s"), amount(command_s, "s"))


if __name__ == "__main__":
    main()
