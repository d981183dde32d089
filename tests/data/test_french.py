import csv
import io
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import openpyxl
import pandas as pd
import pytest

from aibviz import download_french, load_french, load_returns
from aibviz.data import download
from aibviz.data.builtin import french_sample
from aibviz.data.reading import ReadOptions

# Invented numbers in the library's layout.
PORTFOLIOS = """Made from the 200101 CRSP database.
Value- and equal-weighted, monthly, it’s said; -99.99 is missing.

  Average Value Weighted Returns -- Monthly
,Lo ,Hi
200011,   1.50,  -9.99
200012, -99.99,   4.50
200101,  -3.00,   -999

  Average Equal Weighted Returns -- Monthly
,Lo,Hi
200011,   7.00,   7.00
"""
FACTORS = b"""Made from the 200101 CRSP database.

,Mkt-RF,SMB,HML,RF
200011,  2.00, -1.00,  3.00,  0.50
200012, -4.00,  1.00,  2.00,  0.50
200101,  1.00,  2.00, -2.00,  0.25"""
EXCESS = [[0.01, -0.1049], [np.nan, 0.04], [-0.0325, np.nan]]


def zipped(content, name="a.CSV"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def workbook(text):
    def value(cell):
        try:
            return float(cell)
        except ValueError:
            return cell

    book = openpyxl.Workbook()
    for row in csv.reader(text.splitlines()):
        book.active.append([value(cell) for cell in row])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def equal_first(text):
    prose, value, equal = text.split("\n\n")
    return f"{prose}\n\n{equal}\n{value}".encode()


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        workbook,
        equal_first,
        lambda text: zipped(text.encode("cp1252")),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", ",,,\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: re.sub(r"(?m)^(200)(\d{3})", r'"\1,\2.00"', text).encode(),
        lambda text: text.replace("Average Value Weighted", "Value Weight").encode(),
    ],
    ids=[
        "plain",
        "xlsx",
        "reordered",
        "zip",
        "returns",
        "padded",
        "european",
        "tabs",
        "1,000",
        "title",
    ],
)
def test_every_form_gives_excess_returns_then_factors(save):
    frame = load_french(save(PORTFOLIOS), FACTORS)
    assert list(frame) == ["Lo", "Hi", "Mkt-RF", "SMB", "HML"]
    assert frame.index.equals(pd.period_range("2000-11", "2001-01", freq="M"))
    np.testing.assert_allclose(frame[["Lo", "Hi"]], EXCESS)
    np.testing.assert_allclose(frame["Mkt-RF"], [0.02, -0.04, 0.01])
    assert frame.attrs["market"] == "Mkt-RF"
    assert "200101 CRSP" in frame.attrs["vintage"]


@pytest.mark.parametrize(
    ("old", "new", "note", "months"),
    [
        ("200012, -99.99,   4.50\n", "", "no row for '2000-12'", 3),
        ("200101,  -3.00,   -999\n", "", "2 months in both", 2),
        ("200101,  -3.00,   -999\n", "200101,-3,-999\n" * 2, "repeats of '2001-01'", 3),
        ("200101 CRSP", "200102 CRSP", "different vintages", 3),
    ],
)
def test_what_was_mended_is_named(old, new, note, months):
    frame = load_french(PORTFOLIOS.replace(old, new).encode(), FACTORS)
    assert note in " ".join(frame.attrs["notes"])
    assert len(frame) == months


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PORTFOLIOS.replace("200012", "200011").encode(), "different returns for '2000-11'"),
        (PORTFOLIOS.replace("200012", "2000x2").encode(), "'2000x2' is not a date"),
        (PORTFOLIOS.replace(",   4.50", "").encode(), "line 7 has 1 return"),
        (PORTFOLIOS.replace("4.50", "oops").encode(), "line 7 has 'oops'"),
        (b",A\n200011,0.01\n200012,-0.03\n", "look like decimals"),
        (b",A\n190011,1\n190012,-3\n", "no month in common"),
        (b",A\n20001101,1\n20001102,-3\n", "no table of monthly"),
        (FACTORS, "portfolios first"),
        (zipped(b"", "a.txt"), "0 CSV files"),
        (zipped(FACTORS)[:50], "cannot be unpacked"),
        ("absent.csv", "cannot read absent.csv"),
    ],
)
def test_faults_are_named(content, message):
    with pytest.raises(ValueError, match=message):
        load_french(content, FACTORS)


def test_without_factors_the_returns_are_raw():
    frame = load_french(PORTFOLIOS.encode())
    assert frame.iloc[0, 0] == 0.015
    assert "raw" in frame.attrs["notes"][0]
    assert "market" not in frame.attrs


@pytest.mark.parametrize(
    ("portfolios", "factors", "shape"),
    [
        ("25_Portfolios_5x5.csv", "F-F_Research_Data_Factors.csv", (1193, 28)),
        ("49_Industry_Portfolios.csv", "F-F_Research_Data_Factors.csv", (1193, 52)),
        ("older/25_Portfolios_5x5.CSV", "older/F-F_Research_Data_Factors.CSV", (1101, 28)),
    ],
)
def test_the_librarys_files_agree_with_the_sample(pytestconfig, portfolios, factors, shape):
    folder = pytestconfig.rootpath.parent / "shared" / "data" / "french"
    if not folder.is_dir():
        pytest.skip("French's files may not be redistributed")
    frame, sample = load_french(folder / portfolios, folder / factors), french_sample()
    assert frame.shape == shape
    assert frame.min(axis=None) > -0.9
    assert (frame - sample).mean().abs().max() < 0.001  # the risk-free rate is 0.003


@pytest.mark.parametrize(
    "form", ["%Y-%m", "%Y%m", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%b-%y", "%B %Y"]
)
@pytest.mark.parametrize("written", ["{:.6f}", "{:.4%}", "percent"])
def test_a_plain_table_in_any_dates_and_units(form, written):
    sample = french_sample().iloc[-14:, -4:]
    table = sample * 100 if written == "percent" else sample.map(written.format)
    table = table.set_axis(sample.index.to_timestamp().strftime(form)).iloc[::-1]
    frame = load_returns(table.to_csv().encode())
    pd.testing.assert_frame_equal(frame, sample)
    assert frame.attrs["market"] == "Mkt-RF"


def test_a_row_that_lost_its_month_is_no_header_and_rf_has_any_case():
    with pytest.raises(ValueError, match="'' is not a date"):
        load_french(FACTORS.replace(b"200011", b""))
    assert list(load_french(FACTORS.replace(b",RF", b",rf"))) == ["Mkt-RF", "SMB", "HML"]


def test_a_spreadsheets_day_numbers_are_dates():
    frame = load_returns(b"date,a\n36922,0.01\n36950,-0.02\n")
    assert list(frame.index.astype(str)) == ["2001-01", "2001-02"]


def test_doubtful_units_wait_for_the_option():
    table = b"month,a,b\n2001-01,0.3,-99.99\n2001-02,-0.2,0.25\n"
    with pytest.raises(ValueError, match="percent or decimals"):
        load_returns(table)
    np.testing.assert_allclose(load_returns(table, percent=True), [[3e-3, np.nan], [-2e-3, 25e-4]])
    assert load_returns(table, percent=False).iloc[0, 0] == 0.3
    with pytest.raises(ValueError, match="mixture"):
        load_returns(b"month,a,b\n2001-01,3.1,0.01\n2001-02,-2.2,-0.03\n")
    with pytest.raises(ValueError, match="not prices"):
        load_returns((1 + french_sample()).cumprod().to_csv().encode())


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A loopback address, and the (status, body) answers that it will give in turn."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers.pop(0)
            if status is None:
                threading.Event().wait(0.3)
                return
            if status == "hang up":
                return
            self.send_response(200 if status == "cut short" else status)
            if status == "cut short":
                self.send_header("Content-Length", len(body) + 1)
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.setattr(download.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", answers
        server.shutdown()


def test_a_download_is_retried_cached_and_kept_through_a_bad_refresh(library):
    url, answers = library
    answers += [(401, b""), (200, zipped(PORTFOLIOS)), (200, zipped(FACTORS))]
    paths = download_french(url)
    assert download_french(url) == paths
    answers += [(200, zipped(PORTFOLIOS.replace("1.50", "2.50"))), (200, b"<html>Down</html>")]
    with pytest.raises(ValueError, match="could not download"):
        download_french(url, refresh=True)
    np.testing.assert_allclose(load_french(*paths)[["Lo", "Hi"]], EXCESS)


@pytest.mark.parametrize(
    ("answer", "message"),
    [((503, b""), "Unavailable"), (("hang up", b""), "closed"), (("cut short", b"PK"), "broke")],
)
def test_a_passing_fault_gets_three_attempts(library, monkeypatch, answer, message):
    url, answers = library
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    answers += [answer, answer, (200, zipped(PORTFOLIOS)), (200, zipped(FACTORS))]
    np.testing.assert_allclose(load_french(*download_french(url))[["Lo", "Hi"]], EXCESS)
    assert pauses == [0.2, 1.0]
    answers += [answer] * 4
    with pytest.raises(ValueError, match=message):
        download_french(url, refresh=True)
    assert len(answers) == 1


def test_no_pause_runs_past_the_timeout(library, monkeypatch):
    url, answers = library
    monkeypatch.setattr(download, "_ATTEMPTS", 10)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    answers += [(503, b"")] * 10
    with pytest.raises(ValueError, match="Unavailable"):
        download_french(url, timeout=100)
    assert len(answers) == 5  # the pauses are 0.2, 1, 5 and 25 s, and the next would be 125 s


@pytest.mark.parametrize(
    ("answer", "message"),
    [((404, b""), "Not Found"), ((200, b"x" * 200), "limit of"), ((None, b""), "timed out")],
)
def test_a_failed_download_says_why_and_saves_nothing(
    library, tmp_path, monkeypatch, answer, message
):
    url, answers = library
    answers += [answer] * 2
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", 100)
    with pytest.raises(ValueError, match=message):
        download_french(url, timeout=10 if answer[0] else 0.1)
    assert not list(tmp_path.iterdir())
    assert answers  # it was not asked again


@pytest.mark.parametrize(
    ("content", "advice", "options"),
    [
        (PORTFOLIOS.replace("-999", "gone").encode(), "missing codes", {"missing_codes": ["gone"]}),
        (PORTFOLIOS.encode("utf-16-le"), "set the encoding", {"encoding": "utf-16-le"}),
        (
            re.sub(r"\.(\d\d)", r",\g<1>0", PORTFOLIOS.replace(",", ";")).encode(),
            "set the decimal mark",
            {"decimal": "comma"},
        ),
        (
            re.sub(r"(?m)^([,2].*)", r"\1,ok", PORTFOLIOS).encode(),
            "name the column as text",
            {"text_columns": ["ok"]},
        ),
    ],
    ids=["codes", "encoding", "decimal", "text"],
)
def test_the_option_that_an_error_names_mends_the_file(content, advice, options):
    with pytest.raises(ValueError, match=advice):
        load_french(content, FACTORS)
    returns = load_french(content, FACTORS, options=ReadOptions(**options))
    np.testing.assert_allclose(returns.iloc[:, :-3], EXCESS)


def test_each_file_has_its_own_options():
    equal = ReadOptions(header_line=11)
    returns = load_french(
        PORTFOLIOS.encode(), FACTORS, options=equal, factors_options=ReadOptions(missing_codes=[3])
    )
    np.testing.assert_allclose(returns, [[0.065, 0.065, 0.02, -0.01, np.nan]])
    with pytest.raises(ValueError, match="factors file, line 11 is not the header"):
        load_french(PORTFOLIOS.encode(), FACTORS, factors_options=equal)
