import pytest

from documents.readers.remarks import ONLY_WORDS
from documents.readers.results import Cause, Refusal
from documents.tables.charts import draw
from tests.documents.readers.converting import read


def lines(folder, data):
    return read(folder, "a.SVG", data).text.removesuffix(f"\n\n{ONLY_WORDS}\n").split("\n")


def test_a_chart_reads_as_its_labels_each_with_its_figure(tmp_path):
    labels = [
        "Research and development costs of the northern division",
        "华北地区研究与开发费用（不含已经资本化的部分）2026",
    ]
    chart = draw("bar", "R&D", ["x", "Cost"], [[labels[0], 1200], [labels[1], 5]])
    assert lines(tmp_path, chart.encode()) == ["R&D", "Cost", labels[0], "1,200", labels[1], "5"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_drawing_reads_as_its_words_once_and_none_of_its_code(tmp_path, encoding):
    drawing = f"""<?xml version="1.0" encoding="{encoding}"?>
    <!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]>
    <svg xmlns="&ns;"><title>Plan</title><style>a {{fill: red}}</style><script>go()</script><!-- a comment -->
      <text><tspan x="0" y="0">Gro</tspan><tspan x="20" y="0">und</tspan><tspan x="0" y="9">floor</tspan></text>
      <g><text><tspan x="0" dy="1em">会议</tspan><tspan x="0" dy="1em">室</tspan></text></g>
      <switch>
        <foreignObject><div xmlns="http://www.w3.org/1999/xhtml">Fire<br/>ex<b>it</b></div></foreignObject>
        <text>Fire ex...</text>
      </switch>
    </svg>"""
    assert lines(tmp_path, drawing.encode(encoding)) == ["Plan", "Ground floor", "会议室", "Fire exit"]


def test_a_drawing_without_words_says_so_and_a_broken_one_is_refused(tmp_path):
    assert read(tmp_path, "a.svg", b'<svg><path d="M0 0"/></svg>').text == "[No text was found in this file.]\n"
    with pytest.raises(Refusal) as refused:
        read(tmp_path, "a.svg", b"<svg><text>cut")
    assert refused.value.cause == Cause.DAMAGED
