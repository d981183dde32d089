"""The Lessons page with a teacher's faulty files, and its links to the full pages."""

import pytest

from aibviz.ui.lessons.shelf import BUILT_IN, VARIABLE, read_shelf
from aibviz.ui.lessons.stage import stage_of
from aibviz.ui.shared.settings import Query

LAST_OF_SCENE = {it.scene: it for lesson in read_shelf().lessons.values() for it in lesson.steps}


@pytest.mark.parametrize("scene", LAST_OF_SCENE)
def test_the_full_page_accepts_a_step_s_setting(open_page, scene):
    stage = stage_of(LAST_OF_SCENE[scene])
    page = open_page(scene, **stage.link(stage.texts(Query({}))))
    assert not page.warning and not page.error


def test_faults_are_shown_by_file_and_the_other_lessons_stay(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    source = (BUILT_IN / "2-kappa.toml").read_bytes()
    (tmp_path / "slip.toml").write_bytes(source.replace(b'"rule"', b'"ruler"'))
    (tmp_path / "unreadable.toml").write_text("title = ")
    page = open_page("lessons", lesson="slip")
    assert "slip" in page.error[0].value and "ruler" in page.error[0].value
    assert "unreadable" in page.warning[-1].value
    assert len(page.selectbox[0].options) == len([*BUILT_IN.glob("*.toml")]) + 1
