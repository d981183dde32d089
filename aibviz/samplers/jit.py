"""The decorator for kernels that call kernels of other files."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile without the interpreter lock, and cache.

    numba renews a cache only when the function's own file changes, so a digest of the files that
    it imports kernels from goes into the cache's name.
    """
    callees = [value.py_func for value in function.__globals__.values() if is_jitted(value)]
    foreign = [callee for callee in callees if callee.__module__ != function.__module__]
    sources = (Path(inspect.getfile(f)).read_bytes() + f.__qualname__.encode() for f in foreign)
    function.__qualname__ += f"_{zlib.crc32(b''.join(sources)):x}"
    options = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp"}}
    return cast(Function, njit(nogil=True, cache=True, **options)(function))
