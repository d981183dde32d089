"""The controls of the Your data page, and the request that they add up to."""

from typing import Any

import streamlit as st

from aibviz.data.tables import MAX_COLUMNS, MAX_ROWS
from aibviz.models.catalogue import MODELS
from aibviz.ui.shared import jobs
from aibviz.ui.shared.common import PUBLISHED_PRIORS
from aibviz.ui.shared.controls import control, read, run_button, stop_button
from aibviz.ui.shared.reading import choose_reading
from aibviz.ui.shared.results import literal
from aibviz.ui.shared.settings import Choice, Flag, Integer, Number, PriorList, Setting
from aibviz.ui.your_data import analysis as data_analysis
from aibviz.ui.your_data.analysis import LENGTHS, Request
from aibviz.ui.your_data.desk import Desk, file_box, paste_box, receipts
from aibviz.ui.your_data.form import Widgets
from aibviz.ui.your_data.sources import EXAMPLES, OPENING, Example, Roles

OWN = "own"
DATA = Choice(
    "data",
    "Data",
    OPENING,
    "A built-in example, or a table of your own.",
    {key: example.name for key, example in EXAMPLES.items()} | {OWN: "Upload or paste your own"},
)
MODEL = Choice(
    "model",
    "Model",
    "regression",
    " ".join(f"{model.title}: {model.purpose}" for model in MODELS.values()),
    {name: model.title for name, model in MODELS.items()},
)
PRIORS = PriorList(
    "priors", "Priors to compare", PUBLISHED_PRIORS, "Up to six; you may type ib(a=0.3,b=2)."
)
LENGTH = Choice(
    "length",
    "Length of the run",
    "thorough",
    "With thousands of predictors, a thorough run takes minutes for each prior.",
    {name: length.title for name, length in LENGTHS.items()},
)
SEED = Integer("seed", "Seed", 0, "A seed repeats the draws and the folds.", 0, 10**9)
FIX_TAU = Flag("fix_tau", "Fix τ", False, "Hold the global scale still instead of learning it.")
TAU = Number("tau", "Fixed τ", 1.0, "Smaller shrinks everything more.", 1e-9, 1e9, step=0.1)
_OF_MODELS = [setting for model in MODELS.values() for setting in model.settings]
SETTINGS: tuple[Setting[Any], ...] = (DATA, MODEL, PRIORS, LENGTH, SEED, *_OF_MODELS, FIX_TAU, TAU)


def show_controls(desk: Desk) -> None:
    """Draw the controls, leave what they ask for on the desk, and start or stop its job."""
    buttons = st.container(horizontal=True)
    example = EXAMPLES.get(control(DATA))
    own_table = st.container(gap="xsmall")
    model = example.model if example else read(MODEL)
    settings = _fit_settings(model)
    previous = desk.request
    desk.source = desk.request = desk.trouble = desk.notes = None
    try:
        with own_table:
            roles = _use_example(desk, example) if example else _use_upload(desk)
        if desk.source and roles is not None:
            request = Request(desk.source, model, roles, **settings)
            if previous and previous.source is desk.source and previous == request:
                request = previous  # it has posed its problem, which is slow for a wide table
            desk.notes = request.problem.notes
            desk.request = request
    except ValueError as error:
        desk.trouble = str(error)

    help = "Fit each prior, measure its prediction error, and move τ."
    pressed = run_button(buttons, help, enabled=desk.request is not None)
    if desk.request and (pressed or (example and not desk.has_run(example))):
        desk.job = jobs.start("your data", desk.request, data_analysis.run(desk.request))
        desk.job.wait(0.1)  # an example is often ready, and is then drawn at once
    stop_button(buttons, desk.job, desk.stop)


def _fit_settings(model: str) -> dict[str, Any]:
    settings: dict[str, Any] = {"priors": control(PRIORS), "length": control(LENGTH)}
    options: dict[str, Any] = {}
    with st.expander("Seed, scaling and τ"):
        settings["seed"] = control(SEED)
        for setting in MODELS[model].settings:
            if (value := control(setting)) != setting.default:
                options[setting.name] = value
        if control(FIX_TAU):
            options["tau"] = control(TAU)
            if unit := MODELS[model].tau_unit:
                st.caption(unit)
    return settings | {"options": options}


def _use_example(desk: Desk, example: Example) -> Roles:
    desk.source = example
    st.caption(literal(example.credit))
    return example.roles


def _use_upload(desk: Desk) -> Roles | None:
    title = f"Replace {literal(desk.upload.name[:24])}" if desk.upload else "Your table"
    with st.expander(title, expanded=desk.upload is None):
        limits = f"Up to {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Only you see it."
        file_box("upload", "CSV, TSV or xlsx", limits)
        paste_box("upload")
    if desk.upload is None:
        return None
    key = f"data:{receipts('upload')}"
    desk.upload = choose_reading(desk.upload, key, lambda upload: upload.table)
    frame = desk.upload.table.frame
    desk.source = desk.upload
    model = MODELS[control(MODEL)]
    return model.ask(Widgets(f"{key}:{model.name}"), frame)
