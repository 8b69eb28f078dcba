"""The equations' fields by plain sparse products, against which the stencils are checked."""

import numpy as np


def field_of(equations, form, pictures):
    """A form's field at its points, (points, ...), from pictures (..., rows, columns)."""
    if equations.flux_weights is not None:
        pictures = np.cumsum(pictures * equations.flux_weights, axis=-1)
    potential = pictures.reshape(-1, form.field.shape[1])
    return (form.field @ potential.T).reshape(-1, *pictures.shape[:-2])
