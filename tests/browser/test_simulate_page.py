import re

from playwright.sync_api import expect


def test_the_charts_and_controls_fit_a_projector(page):
    page.goto("/simulate")
    expect(page.get_by_text("Converged.")).to_be_visible()
    expect(page.locator(".aib-plot .main-svg .bg, .aib-plot .gtitle").last).to_be_attached()
    expect(page.locator(".aib-plot")).to_have_count(4)
    for element in [*page.locator(".aib-plot").all(), page.get_by_text("Seed, noise")]:
        box = element.bounding_box()
        assert box["y"] + box["height"] <= 768


def test_a_run_stays_usable_and_stop_keeps_its_charts(page):
    page.goto("/simulate?p=10000&priors=hs;aib;aib(M_shape=3);aib(M_shape=4);aib(M_shape=5);sb;de")
    curve = page.locator(".aib-plot .legendtext", has_text="HS").first
    expect(curve).to_be_attached()
    page.get_by_role("button", name="Stop").last.click()
    expect(page.get_by_text("Stopped at")).to_be_visible()
    expect(curve).to_be_attached()

    page.get_by_role("slider", name="Signal size").press("ArrowRight")
    expect(page.get_by_text("The controls have changed.")).to_be_visible()
    expect(page).to_have_url(re.compile("signal=4.5"))
