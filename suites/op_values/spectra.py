"""Fourier transforms. The lengths are odd as well as even."""

import numpy as np
from numpy import fft

from .chosen import small
from .entry import COMPLEXES, MEASURED, Op, ints

SHAPES = {2: (3, 4), 3: (2, 3, 4)}


def shape(d, rank):
    """It is the batch that is long, since in old releases a long signal loses digits."""
    return (d.size(2), d.few(6, 2)) if rank == 1 else (2, *SHAPES[rank])


def transforms(rank):
    suffix, axes = f"{rank}D" if rank > 1 else "", tuple(range(-rank, 0))

    def signal(d):
        return [d.values(shape(d, rank))]

    def real_signal(d):
        """Cut short by the length that is given."""
        [x] = signal(d)
        return [x, *ints([*x.shape[1:-1], x.shape[-1] - (not d.edge)])]

    def spectrum(d):
        """Of a real signal, since the result is unspecified for any other."""
        x = signal(d)[0].real
        return [fft.rfftn(x, axes=axes).astype(d.dtype), *ints(x.shape[1:])]

    return [
        Op(f"FFT{suffix}", signal, lambda x: fft.fftn(x, axes=axes), COMPLEXES, sums=2),
        Op(f"IFFT{suffix}", signal, lambda x: fft.ifftn(x, axes=axes), COMPLEXES, sums=2),
        Op(f"RFFT{suffix}", real_signal, lambda x, n: fft.rfftn(x, n, axes), "float32", sums=2),
        Op(f"IRFFT{suffix}", spectrum, lambda x, n: fft.irfftn(x, n, axes), "complex64", sums=2),
    ]


OPS = [
    Op(
        "FFT",
        lambda d: [d.listed(lambda dtype: small(dtype)[:, :4], shape=(d.size(2), d.few(4, 2)))],
        np.fft.fft,
        MEASURED,
        rounds=1,
    ),
    *transforms(1)[1:],
    *transforms(2),
    *transforms(3),
]
