"""Write data as other programs do, without using ShearScope's own writers."""

import h5py
import hdf5storage
import numpy as np
import scipy.io

from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.io.recipe import Recipe

CONTAINERS = ("npz", "compressed.npz", "v5.mat", "v73.mat", "h5")

# A different length and step on every axis, so that no swap goes unseen.
Z_M = 5e-3 + 0.2e-3 * np.arange(12)
X_M = -1e-3 + 0.3e-3 * np.arange(7)
T_S = np.arange(9) / 4000
MOVIE = np.random.default_rng(0).normal(size=(12, 7, 9)).astype(np.float32)
PLAIN = {"velocity_m_s": MOVIE, "z_m": Z_M, "x_m": X_M, "t_s": T_S}


def opened(path, **recipe):
    return read(Input(path=str(path), recipe=Recipe(**recipe) if recipe else None))


def save(folder, container, variables, stem="scan"):
    """Variables that are None are left out."""
    path = folder / f"{stem}.{container}"
    variables = {name: value for name, value in variables.items() if value is not None}
    if container.endswith("npz"):
        (np.savez if container == "npz" else np.savez_compressed)(path, **variables)
    elif container == "v73.mat":
        hdf5storage.savemat(str(path), variables, store_python_metadata=False, compress=False)
    elif container.endswith("mat"):
        scipy.io.savemat(path, variables, do_compression=True)
    else:
        with h5py.File(path, "w") as file:
            file.update(variables)
    return path


def structs(*elements):
    """A MATLAB struct array, from a dict for each element."""
    array = np.empty((1, len(elements)), [(name, object) for name in elements[0]])
    for index, element in enumerate(elements):
        for name, value in element.items():
            array[name][0, index] = (
                value if isinstance(value, str) else np.array(value, float, ndmin=2)
            )
    return array


def cells(*elements):
    array = np.empty((1, len(elements)), object)
    for index, element in enumerate(elements):
        array[0, index] = element
    return array


def ultrasonix(path, frames, *, tagged=False, kind=16, probe=1, rate=4000, density=128, sf=40e6):
    """`frames` are in the file's order: (frame, line, sample), or (frame, row, column)."""
    count, width, height = frames.shape
    if kind in (4, 8):
        width, height = height, width
    sizes = [kind, count, width, height, 8 * frames.itemsize]
    header = np.array([*sizes, *[0] * 8, probe, 1e7, sf, rate, density, 0], "<i4")
    tags = [np.int32(n).tobytes() if tagged else b"" for n in range(count)]
    body = b"".join(tag + frame.tobytes() for tag, frame in zip(tags, frames, strict=True))
    path.write_bytes(header.tobytes() + body)
    return path


def vantage_structs(z_m, x_m, mhz):
    """The tracking grid is the second PData; the first is a coarser one for B-mode."""
    z, x = (axis / (1540 / (mhz * 1e6)) for axis in (z_m, x_m))
    tracking = {
        "PDelta": [x[1] - x[0], 0, z[1] - z[0]],
        "Size": [len(z), len(x), 1],
        "Origin": [x[0], 0, z[0]],
    }
    return {
        "PData": structs(tracking | {"PDelta": [7, 0, 5]}, tracking),
        "Trans": {"frequency": float(mhz), "units": "mm"},
        "Resource": {"Parameters": {"speedOfSound": 1540.0}},
        "TW": structs({"Parameters": [mhz, 0.67, 2, 1]}, {"Parameters": [4, 1, 1000, 1]}),
    }


def workspace(iq, z_m, x_m, interval_s, *, mhz=5, split=False):
    """A B-mode frame, a push, then tracking, each with its own wait. `iq` may have pushes last."""
    pages = iq.shape[2]
    buffers = iq[:, :, 0, ...].reshape(*iq.shape[:2], -1)[..., 0], iq[:, :, None]
    data = {"IQData": cells(*buffers)}
    if split:
        data = {"IData": cells(*map(np.real, buffers)), "QData": cells(*map(np.imag, buffers))}
    waits = [{"command": "timeToNextAcq", "argument": us} for us in (1e4, 500, interval_s * 1e6)]
    events = [(1, 1, [1, 4]), (2, 0, 2), *((1, 2 + page, [4, 3]) for page in range(pages))]
    events[-1] = 1, 1 + pages, 1
    return {
        **data,
        **vantage_structs(z_m, x_m, mhz),
        "PRF": 3.0,
        "RcvData": cells(np.zeros((64, 16, 2), np.int16)),
        "SeqControl": structs(*waits, {"command": "transferToHost", "argument": []}),
        "Event": structs(*({"tx": tx, "rcv": rcv, "seqControl": c} for tx, rcv, c in events)),
        "Recon": structs(
            {"pdatanum": 1, "IntBufDest": [1, 1], "RINums": 1},
            {"pdatanum": 2, "IntBufDest": [2, 1], "RINums": 2 + np.arange(pages)},
        ),
        "ReconInfo": structs(*({"rcvnum": 1 + n, "pagenum": max(n, 1)} for n in range(pages + 1))),
    }


def qiba(folder, pushes, z_m, x_m, t_s, container="v73.mat"):
    """`pushes` are complex (depth, lateral, frame) with whole-numbered parts."""
    stem = "20240102030405_phantom"
    stored = np.array([push.T for push in pushes])
    for ending, part in (("real", stored.real), ("imag", stored.imag)):
        part.astype("<i4").tofile(folder / f"{stem}_IQ{ending}.bin")
    variables = vantage_structs(z_m, x_m, 5) | {"T": t_s * 1e3, "ne": float(len(t_s))}
    return save(folder, container, variables).rename(folder / f"{stem}_parameters.mat")


def uff(path, movie, z_m, x_m, *, from_matlab=True, kind="uff.beamformed_data"):
    data = movie.reshape(-1, 1, 1, movie.shape[-1], order="F")
    data = data.T if from_matlab else data
    with h5py.File(path, "w") as file:
        group = file.create_group("b_data")
        group.update({"scan/z_axis": z_m[None], "scan/x_axis": x_m[None], "frame_rate": 1.0})
        group.attrs["class"], group["scan"].attrs["class"] = np.bytes_(kind), "uff.linear_scan"
        if np.iscomplexobj(data):
            group.update({"data/real": data.real, "data/imag": data.imag})
            group["modulation_frequency"] = [[5e6]]
        else:
            group["data"] = data
    return path
