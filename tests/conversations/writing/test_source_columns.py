import io

import openpyxl
import pytest

from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import stored


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.fixture
def refs(api, model, project, thread):
    documents = [api.upload(project, name, name) for name in ("lease.txt", "a, b.txt")]
    return [use_tool(api, model, thread, "read_project_document", document_id=each)["ref"] for each in documents]


def sheet(api, thread, name):
    return openpyxl.load_workbook(io.BytesIO(stored(api, thread, name))).active


def test_a_workbook_keeps_its_values_with_their_sources_beside_them(api, model, thread, write, refs):
    table = """## Leases [{0}]
| Law | Rent | Code | Where |
|-|-|-|-|
| Texas [{0}] | **3,600** ([{0}], [{1}]) | A (b2345) | [{1}] |
| Texas | [{0}] 12.5% | 007 | none |"""
    assert "as typed: b2345." in write("a.xlsx", table.format(*refs))["warning"]
    leases = sheet(api, thread, "a.xlsx")
    assert list(leases.values) == [
        ("Law", "Law (source)", "Rent", "Rent (source)", "Code", "Where"),
        ("Texas", "lease.txt", 3600, "lease.txt; a, b.txt", "A (b2345)", "a, b.txt"),
        ("Texas", None, 0.125, "lease.txt", "007", "none"),
    ]
    assert (leases.title, leases["A1"].comment.text, leases["C2"].font.bold) == ("Leases", "lease.txt", True)

    old, new = f"Texas [{refs[0]}]", f"Ohio [{refs[1]}]"
    use_tool(api, model, thread, "revise_output_file", name="a.xlsx", old_text=old, new_text=new)
    assert list(sheet(api, thread, "a_v2.xlsx").values)[1][:2] == ("Ohio", "a, b.txt")


def test_a_chinese_header_stays_bare_and_its_sources_are_named_in_chinese(api, thread, write, refs):
    write("a.xlsx", "| 租金【{}】 | 日期 |\n|-|-|\n| 5 | 2026-03-01【{}】 |".format(*refs))
    header, row = sheet(api, thread, "a.xlsx").values
    assert (header, row[2].day) == (("租金", "租金（来源：lease.txt）", "日期", "日期（来源）"), 1)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            'Law,Rent\nTexas [{0}, {1}],"3,600" [{0}]\nOhio,=1\n',
            'Law,Law (source),Rent,Rent (source)\nTexas,"lease.txt; a, b.txt","3,600",lease.txt\nOhio,,\'=1,\n',
        ),
        ("a.csv", "Law,Source\r\nTexas,[{0}]\r\n", "Law,Source\r\nTexas,lease.txt\r\n"),
        ("a.csv", "Law\nTexas [{0}]", "Law,Law (source)\nTexas,lease.txt\n"),
        ("a.csv", "\ufeffsep=;\na;b\n-1,5 [{0}];x\n", "\ufeffsep=;\na;a (source);b\n-1,5;lease.txt;x\n"),
        ("a.tsv", "Leases\n\na\tb\nx\t5 [{0}]\n", "Leases\n\na\tb\tb (source)\nx\t5\tlease.txt\n"),
        ("a.csv", '"a","b"\n"x [b2345]", 5', '"a","b"\n"x [b2345]", 5'),
    ],
)
def test_a_delimited_file_gets_its_sources_in_columns_too(api, thread, write, refs, name, content, expected):
    write(name, content.format(*refs))
    assert stored(api, thread, name).decode() == expected
