"""The frame of a page that runs a job: Run and Stop, the state, one view, and the exports.

It shows only results of the subject that the controls name, and each under its own caption.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aibviz.priors.plugins import with_plugins
from aibviz.ui.shared import recall, status
from aibviz.ui.shared.address import read
from aibviz.ui.shared.controls import choose_view
from aibviz.ui.shared.downloads import show_downloads
from aibviz.ui.shared.following import follow
from aibviz.ui.shared.jobs import Job
from aibviz.ui.shared.results import literal, show_folded, show_method, show_notes
from aibviz.ui.shared.runs import Request, Result, Subject, Verdict
from aibviz.ui.shared.tab import open_desk
from aibviz.ui.shared.views import View, view_setting

_READY_SECONDS = 0.1  # an example has usually been run already, and is then drawn at once


@dataclass(frozen=True)
class Asked:
    """What the controls add up to."""

    subject: Subject
    request: Request | None = None
    obstacle: str = ""  # why there is no request, or why only a saved result can answer it
    is_error: bool = False  # whether the obstacle is bad input, and not just a step still to take
    start: bool = False  # as when a preset has just been chosen
    preview: Callable[[], None] = lambda: None  # drawn until the subject has a result


@dataclass(frozen=True)
class RunningPage:
    name: str
    controls: Callable[[], Asked]  # draws them
    views: Sequence[View]
    run_help: str
    saved: Callable[[Subject], Result | None] = lambda subject: None  # shipped with the project
    # The result under the settings that need no new run, such as a trading cost.
    present: Callable[[Any, Asked], Result] = lambda result, asked: result
    # Makes the controls ask for a request. With it, a button goes between saved and own results.
    set_controls: recall.SetControls | None = None
    seconds_between_draws: float = 0.3
    width: float = 3.2  # of the results, if the controls take 1

    def show(self) -> None:
        desk = open_desk()
        with st.container(key="running-page"):
            left, right = st.columns([1, self.width], gap="medium")
        with left, st.container(gap="xsmall"):
            buttons = st.container(horizontal=True)
            asked = self.controls()
        self._run_button(buttons, asked)
        on_show = partial(_OnShow.of, self, asked)
        running = on_show().running
        _stop_button(buttons, self.name, asked.subject, enabled=bool(running))
        with right, st.container(gap="xsmall"):
            show_notes([desk.loss] if desk.loss else [])
            follow(self.name, running, lambda: on_show().draw(), self.seconds_between_draws)

    def _run_button(self, row: DeltaGenerator, asked: Asked) -> None:
        request = asked.request
        help = literal(status.sentence(asked.obstacle or self.run_help))
        blocked = request is None or bool(asked.obstacle)
        pressed = row.button(
            "Run", type="primary", width="stretch", help=help, disabled=blocked, key="run"
        )
        desk = open_desk()
        history = desk.history(self.name)
        if request and (pressed or asked.start):
            desk.loss = ""
            _forget_unfinished_follow_ups(self.name)
            history.start(request, asked_for=True)
        elif request and request.starts_itself and not history.of(request.subject):
            history.start(request, asked_for=False).wait(_READY_SECONDS)


def _follow_ups(page: str) -> str:
    return f"{page}: follow-ups"


def _forget_unfinished_follow_ups(page: str) -> None:
    """Each then starts afresh when its view is next drawn."""
    open_desk().history(_follow_ups(page)).drop(lambda job: not job.finished)


def _stop_button(row: DeltaGenerator, page: str, subject: Subject, enabled: bool) -> None:
    def stop() -> None:
        for name in (page, _follow_ups(page)):
            open_desk().history(name).stop(subject)

    help = "End the run and keep the results so far."
    row.button("Stop", on_click=stop, disabled=not enabled, width="stretch", help=help, key="stop")


@dataclass(frozen=True)
class _OnShow:
    """What the page shows at this moment."""

    page: RunningPage
    asked: Asked
    result: Result | None
    job: Job[Any] | None  # that of the result, unless it is a saved one
    newest: Job[Any] | None  # the latest attempt, which may have failed or have nothing yet
    views: Sequence[View]
    follow_up: Job[Any] | None
    outdated: bool

    @classmethod
    def of(cls, page: RunningPage, asked: Asked) -> "_OnShow":
        history = open_desk().history(page.name)
        result, job = history.to_show(asked.subject, asked.request, page.saved(asked.subject))
        newest = next(iter(history.of(asked.subject)), None)
        if result is None:
            return cls(page, asked, None, None, newest, (), None, False)
        outdated = not (asked.request and result.answers(asked.request))
        result = page.present(result, asked)
        views = [view for view in page.views if view.applies(result)]
        needs = _chosen(page, views).needs
        follow_up = _follow_up(page, needs(result)) if needs else None
        return cls(page, asked, result, job, newest, views, follow_up, outdated)

    @property
    def running(self) -> list[Job[Any]]:
        return [job for job in (self.newest, self.follow_up) if job and job.running]

    def draw(self) -> None:
        with st.container(gap="xsmall"):  # there even when empty, so the charts are not remounted
            for error in self._errors():
                st.error(literal(status.sentence(error)))
        if self.result is None:
            self._show_state()
            self.asked.preview()
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            if len(self.views) > 1:
                choose_view(view_setting(self.page.views), [view.name for view in self.views])
            with st.container():
                self._show_state()
            if not self.running:
                self._offer_other_result()
        job = self.follow_up or self.job
        result = self.follow_up.result if self.follow_up else self.result
        if result:
            self._show_view(result, job)

    def _offer_other_result(self) -> None:
        name = self.page.name
        set_controls = self.page.set_controls
        saved = self.page.saved(self.asked.subject)
        if self.follow_up and not self.follow_up.finished:
            st.button("Fit this view again", on_click=_forget_unfinished_follow_ups, args=[name])
        if not (saved and set_controls):
            return
        if self.job:
            recall.offer_saved(name, saved.request, set_controls, "Show the saved results")
        elif self.outdated:
            recall.offer_saved(name, saved.request, set_controls, "Reset the controls")
        else:
            recall.offer_own(name, saved.request, set_controls)

    def _show_view(self, result: Result, job: Job[Any] | None) -> None:
        view = _chosen(self.page, self.views)
        about = result.about
        if job and not job.finished:
            about += " Still running." if job.running else f" Ended early, at {job.progress:.0%}."
        with st.container(key="about"):
            st.caption(literal(about))
        show_notes(result.warnings)
        with st.container(gap="xsmall"):
            if lead := view.lead(result) if callable(view.lead) else view.lead:
                st.markdown(lead)
            view.draw(result)
        show_method(result.method)
        downloads = [*view.downloads(result), *result.downloads]
        if downloads and not (job and job.running):
            show_downloads(self.page.name, downloads, result.stem, about)
            show_folded("Python that reproduces this", partial(_show_code, result))

    def _errors(self) -> list[str]:
        errors = [self.asked.obstacle] if self.asked.is_error else []
        if self.newest and self.newest.request == self.asked.request:
            errors.append(self.newest.error or "")
        if self.follow_up:
            errors.append(self.follow_up.error or "")
        return list(filter(None, errors))

    def _show_state(self) -> None:
        if running := self.running:
            job = running[0]
            activity = job.latest.activity if job.latest and job.progress else status.STARTING
            if job is self.newest and job.request != self.asked.request:
                activity += ", with the earlier settings"
            status.show_progress(job, activity)
        else:
            status.show_verdicts(self._verdicts())

    def _verdicts(self) -> list[Verdict]:
        job = self.follow_up or self.job
        verdicts = []
        if self.newest and self.newest.stopped and self.newest.result is None:
            verdicts.append(status.stopped(self.newest))
        elif job and job.stopped:
            verdicts.append(status.stopped(job))
        own = self.result.verdict if self.result else None
        is_praise = own is not None and own.colour == "green"
        is_partial = job is not None and not job.finished
        if own and not (is_praise and (self.outdated or is_partial)):
            verdicts.append(own)
        if self.outdated:
            verdicts.append(status.changed("" if self.asked.is_error else self.asked.obstacle))
        return verdicts


def _chosen(page: RunningPage, views: Sequence[View]) -> View:
    name = read(view_setting(page.views))
    return next((view for view in views if view.name == name), views[0])


def _follow_up(page: RunningPage, request: Request) -> Job[Any]:
    history = open_desk().history(_follow_ups(page.name))
    earlier = [job for job in history.jobs if job.request == request]
    return earlier[0] if earlier else history.start(request, asked_for=False)


def _show_code(result: Result) -> None:
    st.code(with_plugins(result.code), language="python")
