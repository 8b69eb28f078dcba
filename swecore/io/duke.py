"""Displacement files of Duke University's simulation and QIBA codes: the same names, other units.

No file stores its units. Those made from measured IQ are told by `T` in place of `t`.
"""

import numpy as np

from swecore.io.draft import Draft
from swecore.io.errors import dimensions, needs_recipe
from swecore.io.recipe import Content
from swecore.io.unit_names import LENGTH_UNITS
from swecore.io.variables import Group
from swecore.support.progress import Progress
from swecore.support.units import MM, MS, UM


def recognises(root: Group) -> bool:
    return all(name in root for name in ("arfidata", "axial", "lat"))


def read_duke(root: Group, progress: Progress) -> Draft:
    is_measured = "T" in root.members
    if is_measured != ("numrefs" in root) or (is_measured and "t" in root.members):
        raise needs_recipe("Its variables fit more than one Duke layout, and their units differ.")
    length_unit, time_unit = (LENGTH_UNITS["cm"], MS) if is_measured else (MM, 1.0)
    values = root.variable("arfidata").numbers(progress)
    z_m = root.vector("axial") * length_unit
    if values.ndim == 4 and "elev" in root and len(root.vector("elev")) == values.shape[2] > 0:
        # The 3-D export puts the shallowest row first, whichever way it lists the depths.
        z_m = np.sort(z_m)
        values = values[:, :, np.abs(root.vector("elev")).argmin()]
    if values.ndim not in (2, 3):
        raise needs_recipe(f"arfidata is {dimensions(values.shape)}, not depth × lateral × time.")
    x_m = root.vector("lat") * length_unit
    # A model that stops at x = 0 is cut along the push's plane of symmetry.
    is_centred = is_measured or (x_m.size > 0 and np.abs(x_m[[0, -1]]).min() < UM)
    return Draft(
        "Duke displacements from IQ" if is_measured else "Duke simulated displacements",
        Content.DISPLACEMENT,
        np.atleast_3d(values) * np.float32(UM),
        rows=z_m,
        columns=x_m,
        t_s=root.vector("T" if is_measured else "t") * time_unit if root.has("t") else None,
        scalars={"source": "push", "source_x_m": 0.0 if is_centred else None},
    )
