from playwright.sync_api import expect

NAME = "![a](/a.png) <a href='/b'>b</a>"
TABLE = f"{NAME};dose;y\n" + "".join(f"{i % 3};{i * i % 7},5;{i % 5},25\n" for i in range(20))


def test_an_upload_is_read_fitted_and_downloaded_and_no_other_tab_sees_it(page):
    address = "/your_data?data=own&priors=hs&length=quick"
    page.goto(address)
    file = {"name": "trial.csv", "mimeType": "text/csv", "buffer": TABLE.encode("utf-16")}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Read 20 rows and 3 columns")).to_be_visible()
    page.get_by_role("button", name="Run", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert NAME in download.value.path().read_text()
    expect(page.locator(".aib-plot .xtick", has_text="![a](/a.png)")).to_be_attached()
    expect(page.locator("img[src$='a.png'], .aib-plot .xtick a")).to_have_count(0)

    other = page.context.new_page()
    other.goto(address)
    expect(other.get_by_text("Upload or paste a table")).to_be_visible()
