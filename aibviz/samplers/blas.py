"""SciPy's BLAS and LAPACK for kernels, in place and on triangles, which `np.linalg` cannot do.

Matrices are C-ordered, and only their upper triangles count: A = U'U.
"""

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address

from aibviz.arrays import Array
from aibviz.samplers.jit import kernel


def _routine(library: str, name: str, arguments: int) -> types.ExternalFunction:
    """Linked by name rather than by address, so that callers can be cached."""
    binding.add_symbol(f"aibviz_{name}", get_cython_function_address(library, name))
    return types.ExternalFunction(f"aibviz_{name}", types.void(*[types.voidptr] * arguments))


_potrf = _routine("scipy.linalg.cython_lapack", "dpotrf", 5)
_trsm = _routine("scipy.linalg.cython_blas", "dtrsm", 11)
_syrk = _routine("scipy.linalg.cython_blas", "dsyrk", 10)
_L, _N, _T = (np.frombuffer(letter, np.uint8).copy() for letter in (b"L", b"N", b"T"))
_ONE, _ZERO = np.ones(1), np.zeros(1)


@kernel
def cholesky(matrix: Array) -> bool:
    """Overwrite the matrix with U; False if it is not positive definite."""
    sizes = np.full(2, len(matrix), np.int32)
    _potrf(_L.ctypes, sizes.ctypes, matrix.ctypes, sizes.ctypes, sizes[1:].ctypes)
    return sizes[1] == 0


@kernel
def solve_rows(factor: Array, rows: Array, transposed: bool = True) -> None:
    """Overwrite each row x with the solution of U'z = x, or else of U z = x."""
    sizes = np.empty(2, np.int32)
    sizes[0], sizes[1] = len(factor), len(rows)
    size, count = sizes.ctypes, sizes[1:].ctypes
    _trsm(
        _L.ctypes, _L.ctypes, (_N if transposed else _T).ctypes, _N.ctypes, size, count,
        _ONE.ctypes, factor.ctypes, size, rows.ctypes, size,
    )  # fmt: skip


@kernel
def gram(matrix: Array, of_rows: bool, out: Array) -> None:
    """The inner products of the rows, or else of the columns, into the top left of `out`."""
    sizes = np.empty(4, np.int32)
    rows, columns = matrix.shape
    sizes[0], sizes[1] = (rows, columns) if of_rows else (columns, rows)
    sizes[2], sizes[3] = columns, out.shape[1]
    _syrk(
        _L.ctypes, (_T if of_rows else _N).ctypes, sizes.ctypes, sizes[1:].ctypes,
        _ONE.ctypes, matrix.ctypes, sizes[2:].ctypes, _ZERO.ctypes, out.ctypes, sizes[3:].ctypes,
    )  # fmt: skip


@kernel
def dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def assign(out: Array, values: Array) -> None:
    """`out[:] = values`, which takes numba seconds to compile."""
    for i in range(len(out)):
        out[i] = values[i]


@kernel
def add_multiple(out: Array, factor: float, values: Array) -> None:
    for i in range(len(out)):
        out[i] += factor * values[i]


@kernel
def forward(factor: Array, x: Array) -> None:
    """Overwrite x with the solution of U'z = x."""
    for i in range(len(x)):
        x[i] /= factor[i, i]
        add_multiple(x[i + 1 :], -x[i], factor[i, i + 1 :])


@kernel
def backward(factor: Array, x: Array) -> None:
    """Overwrite x with the solution of U z = x."""
    for i in range(len(x) - 1, -1, -1):
        x[i] = (x[i] - dot(x[i + 1 :], factor[i, i + 1 :])) / factor[i, i]


@kernel
def inverse_diagonal(factor: Array, out: Array) -> None:
    """The diagonal of the inverse of U'U."""
    rows = np.zeros(factor.shape)
    for i in range(len(rows)):
        rows[i, i] = 1.0
    solve_rows(factor, rows)
    for i in range(len(rows)):
        out[i] = dot(rows[i], rows[i])
