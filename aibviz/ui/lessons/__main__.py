"""Check lesson files: `python -m aibviz.ui.lessons FILE...` computes every step and its claims."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from aibviz.ui.lessons.axes import off_the_charts
from aibviz.ui.lessons.shelf import read_lesson
from aibviz.ui.lessons.stage import Stage


def faults(path: Path) -> Iterator[str]:
    try:
        for step in read_lesson(path).steps:
            stage = Stage(step)
            yield from stage.untruths()
            yield from off_the_charts(stage)
    except ValueError as error:
        yield str(error)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compute each step, and check its claims.")
    parser.add_argument("files", type=Path, nargs="+")
    found = [fault for path in parser.parse_args().files for fault in faults(path)]
    print("\n".join(found) or "Every step runs, and its claims hold.")
    sys.exit(bool(found))
