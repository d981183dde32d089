import re

from playwright.sync_api import expect


def test_a_preset_then_the_keyboard_take_james_stein_out_of_its_domain(page):
    page.goto("/estimators")
    table = page.locator(".aib-table")
    expect(table).to_contain_text("SCAD")
    expect(page.locator(".aib-readout")).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Figure 1.1").click()
    expect(table.get_by_role("row", name="James-Stein")).to_contain_text("2.00")
    for _ in range(2):
        page.get_by_role("slider", name="means p").press("ArrowLeft")
    expect(table).to_contain_text("needs at least 3 means")
    expect(page).to_have_url(re.compile(r"p=2"))
