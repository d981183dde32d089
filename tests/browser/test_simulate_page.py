import re

from playwright.sync_api import expect


def test_the_charts_and_controls_fit_a_projector(page):
    page.goto("/simulate")
    expect(page.get_by_text("Converged.")).to_be_visible()
    expect(page.locator(".aib-plot .gtitle").last).to_be_attached()
    expect(page.locator(".aib-plot")).to_have_count(4)
    for element in [*page.locator(".aib-plot").all(), page.get_by_text("Noise, τ and")]:
        box = element.bounding_box()
        assert box["y"] + box["height"] <= 768


def test_the_keyboard_changes_a_setting_and_runs_it_in_the_same_charts(page):
    page.goto("/simulate?priors=hs")
    expect(page.get_by_text("Converged.")).to_be_visible()
    loss = page.locator(".aib-plot .bartext").first
    before, chart = loss.text_content(), page.locator(".aib-plot").first.element_handle()

    page.get_by_role("slider", name="Share of signals").press("ArrowRight")
    expect(page.get_by_text("The controls have changed.")).to_be_visible()
    expect(page).to_have_url(re.compile("percent=21"))

    page.get_by_role("button", name="Run", exact=True).press("Enter")
    expect(page.get_by_text("Converged.")).to_be_visible()
    expect(loss).not_to_have_text(before)
    assert chart.evaluate("element => element.isConnected")


def test_charts_appear_when_a_run_ends_before_plotly_has_loaded(page):
    held = []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    with page.expect_request("**/plotly.min.js"):
        page.goto("/simulate?seed=1", wait_until="commit")
    expect(page.get_by_text("Converged.")).to_be_visible()
    page.get_by_role("textbox", name="Seed").fill("2")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text("The controls have changed")).to_have_count(0)
    expect(page.get_by_text("Converged.")).to_be_visible()
    page.get_by_text("Python that reproduces this").click()
    expect(page.get_by_test_id("stCode")).to_contain_text("seed=2")
    held[0].continue_()
    expect(page.locator(".aib-plot .bartext")).to_have_count(6)
