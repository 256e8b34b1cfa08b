"""An entry for each op: its inputs, and its result by NumPy or SciPy. A file holds one family."""

from . import (
    arithmetic,
    arrays,
    convolutions,
    functions,
    images,
    indexing,
    layers,
    linear_algebra,
    reductions,
    spectra,
    strings,
    variables,
)

FAMILIES = [
    *(arithmetic, arrays, convolutions, functions, images, indexing, layers),
    *(linear_algebra, reductions, spectra, strings, variables),
]
OPS = {op.name: op for family in FAMILIES for op in family.OPS}
