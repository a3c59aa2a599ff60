import csv
import io
import re
from datetime import timedelta

import openpyxl
import pytest

from tests.documents.tables.asking import SALES


@pytest.fixture
def preview(api, pages, project):
    def open_file(name, content):
        url = f"/workspace/projects/{project}/documents/{api.upload(project, name, content)}"
        return lambda **query: pages.get(url, query)

    return open_file


@pytest.fixture
def download(api, pages, site, project):
    document = api.upload(project, "odd.csv", 'Code,=Note,Amount,Day\n00123,=1+1,-0.10,2026-01-02\n7,"@a, 计划",2,\n')
    api.cookies["sessionid"] = pages.session.session_key
    return lambda **query: api.get(f"/workspace/projects/{project}/documents/{document}", params=query)


def test_a_table_is_paged_and_its_cells_stay_text(preview):
    page = preview("long.csv", "Name,Amount\n" + "".join(f"<b>n{number},{number}\n" for number in range(250)))
    assert "Rows 1–100 of 250" in page().text
    last = page(view="table", page=3).text
    assert ("&lt;b&gt;n200<" in last, "n199<" in last, "<b>n" in last) == (True, False, False)
    assert "<mark>Name</mark>" in page(offset=0, length=4).text


def test_the_box_runs_sql_and_keeps_it_beside_an_error(preview):
    page = preview("sales.csv", SALES)
    assert '<td class="number">5.30</td>' in page(view="table", sql="SELECT sum(amount) FROM sales").text
    refused = page(view="table", sql="DROP TABLE sales").text
    assert "Only one SELECT" in refused
    assert ">DROP TABLE sales</textarea>" in refused


def test_numbers_keep_their_digits(preview):
    page = preview("rates.csv", "Item,Price,Rate,Mixed\na,1234.50,0.00001,1234.50\nb,7.00,0.25,0.00001\n")
    assert re.findall('class="number">([^<]*)', page().text) == [
        "1234.50",
        "0.00001",
        "1234.50",
        "7.00",
        "0.25",
        "0.00001",
    ]
    assert ">0.00000025<" in page(view="table", sql="SELECT 2.5e-7").text


def test_a_csv_download_is_whole_and_runs_no_formula(download):
    text = download(sql="FROM odd", download="csv").content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["Code", "'=Note", "Amount", "Day"],
        ["00123", "'=1+1", "-0.10", "2026-01-02"],
        ["7", "'@a, 计划", "2.00", ""],
    ]
    assert len(download(sql="FROM range(5000)", download="csv").text.splitlines()) == 5001
    assert download(sql="DROP TABLE odd", download="csv").status_code == 422


def test_an_xlsx_download_has_text_as_text_and_numbers_as_numbers(download):
    sheet = openpyxl.load_workbook(io.BytesIO(download(sql="FROM odd", download="xlsx").content)).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:3]] == [("00123", "s"), ("=1+1", "s"), (-0.1, "n")]
    assert (sheet["B1"].data_type, sheet["D2"].is_date) == ("s", True)
    assert download(sql="SELECT now(), [1], INTERVAL 1 DAY", download="xlsx").status_code == 200
    hours = download(sql="SELECT INTERVAL 30 HOUR", download="xlsx").content
    assert openpyxl.load_workbook(io.BytesIO(hours)).active["A2"].value == timedelta(hours=30)
