"""Refuse draws that would not fit in memory, before any are made."""

import psutil

_SHARE = 0.5  # of the machine's memory


def require_room(numbers: float, advice: str) -> None:
    needed, limit = 8 * numbers / 1e9, _SHARE * psutil.virtual_memory().total / 1e9
    if needed > limit:
        raise ValueError(
            f"these draws would take {needed:,.0f} GB, above the limit of {limit:,.0f} GB "
            f"(half of this machine's memory); {advice}"
        )
