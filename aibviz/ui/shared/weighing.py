"""How much memory a result holds."""

import gc
import sys
from types import FunctionType, ModuleType

import numpy as np


def weigh(root: object) -> int:
    """Roughly, the bytes of all that `root` refers to, apart from code."""
    seen = set()
    waiting = [root]
    total = 0
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        total += sys.getsizeof(item)  # a DataFrame's includes its cells
        if isinstance(item, np.ndarray):
            waiting.append(item.base)  # a view keeps the whole alive
        elif not type(item).__module__.startswith("pandas"):
            waiting.extend(gc.get_referents(item))
    return total
