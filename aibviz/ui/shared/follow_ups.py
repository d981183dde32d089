"""The runs that views ask for, apart from their page's own."""

from typing import Any

from aibviz.ui.shared.history import History
from aibviz.ui.shared.jobs import Job
from aibviz.ui.shared.runs import Request
from aibviz.ui.shared.tab import open_desk


def history(page: str) -> History:
    return open_desk().history(f"{page}: follow-ups")


def forget_unfinished(page: str) -> None:
    """Each then starts afresh when its view is next drawn."""
    history(page).drop(lambda job: not job.finished)


def job_for(page: str, request: Request) -> Job[Any]:
    earlier = [job for job in history(page).jobs if job.request == request]
    return earlier[0] if earlier else history(page).start(request, asked_for=False)
