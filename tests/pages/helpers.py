"""Ways to read and drive a page under AppTest."""

import time


def button(page, label):
    return next(button for button in page.button if button.label.startswith(label))


def text(page):
    return " ".join(it.value for it in (*page.markdown, *page.caption)).replace("\\", "")


def python_of(page):
    """Open the fold with the Python that reproduces the page, and read it."""
    page.session_state["fold:Python that reproduces this"] = True
    return page.run().code[0].value


def finish(page):
    """Rerun, as the browser's timer would, until the job has ended."""
    for _ in range(3000):
        assert not page.exception
        if button(page, "Stop").disabled:
            return page.run()
        time.sleep(0.1)
        page.run()
    raise AssertionError("the run never ended")
