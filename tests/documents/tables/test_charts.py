import re
from xml.etree import ElementTree

import pytest

from core.errors import Unprocessable
from documents.tables.charts import draw
from documents.tables.charts.labels import width_of, wrapped


def shapes(svg, tag):
    return [each.attrib | {"text": each.text} for each in ElementTree.fromstring(svg).findall(f"{{*}}{tag}")]


def test_bars_are_as_long_as_their_values_from_one_zero():
    _paper, long, short, negative = shapes(
        draw("bar", "T", ["Region", "Sales"], [["a", 40], ["b", 10], ["c", -20]]), "rect"
    )
    assert float(long["width"]) / float(short["width"]) == pytest.approx(4, abs=0.01)
    assert float(negative["x"]) + float(negative["width"]) == pytest.approx(float(long["x"]), abs=0.2)


def test_dates_keep_their_distances_and_each_named_series_has_a_line():
    rows = [[day, name, value] for value, day in enumerate(["2026-01-11", "2026-01-01", "2026-01-02"]) for name in "ab"]
    first, _second = shapes(draw("line", "T", ["Day", "Shop", "Sales"], rows), "polyline")
    start, near, far = (float(point.split(",")[0]) for point in first["points"].split())
    assert (far - start) / (near - start) == pytest.approx(10, abs=0.05)


@pytest.mark.parametrize("kind", ["bar", "stacked_bar", "line", "scatter"])
@pytest.mark.parametrize("rows", [[[1, 0]], [[None, 1e15], [2.5, None], [3, -1e-9]], [["</text><script>\x01", 5]]])
def test_odd_values_give_sound_svg_in_which_text_stays_text(kind, rows):
    svg = draw(kind, "<script>&", ["x", "<y>"], rows)
    assert shapes(svg, "text")[0]["text"] == "<script>&"
    assert not any(word in svg for word in ("<script", '"nan', '"inf'))


@pytest.mark.parametrize("rows", [[], [["a", "b"]], [["a", 1], ["a", 2]], [[number, 1] for number in range(61)]])
def test_what_cannot_be_drawn_truly_is_refused(rows):
    with pytest.raises(Unprocessable):
        draw("bar", "T", ["x", "y"], rows)


def texts(svg):
    """The lines of each text."""
    return [list(each.itertext()) for each in ElementTree.fromstring(svg).findall("{*}text")]


@pytest.mark.parametrize("kind", ["bar", "stacked_bar", "line", "pie"])
@pytest.mark.parametrize(
    "start",
    ["Research and development costs of the northern division, ", "华北地区研究与开发费用，" * 2],
)
def test_long_labels_wrap_and_keep_the_words_that_tell_them_apart(kind, start):
    svg = draw(kind, "T", ["x", "y"], [[f"{start}2025", 1], [f"{start}2026", 2]])
    labels = [lines for lines in texts(svg) if len(lines) > 1]
    assert ["".join("".join(lines).split()) for lines in labels] == [
        "".join(f"{start}{year}".split()) for year in (2025, 2026)
    ]
    assert "foreignObject" not in svg
    assert {text["font-family"] for text in shapes(svg, "text")} == {"sans-serif"}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("net sales of tea", ["net sales", "of tea"]),
        ("研究开发费，其他", ["研究开发", "费，其他"]),
        ("研究开发（其他）", ["研究开发", "（其他）"]),
        ("net_of_refunds", ["net_of_", "refunds"]),
        ("0123456789", ["0123456", "789"]),
    ],
)
def test_lines_break_between_words_and_never_part_punctuation_from_its_word(text, lines):
    assert wrapped(text, width_of("五个汉字宽")) == lines


def test_stacked_parts_follow_each_other_from_zero_and_end_in_their_sum():
    svg = draw("stacked_bar", "T", ["Shop", "Item", "Sales"], [["a", "tea", 30], ["a", "back", -20], ["a", "jam", 10]])
    _paper, tea, back, jam = ((float(each.get("x", 0)), float(each["width"])) for each in shapes(svg, "rect"))
    assert (sum(back), sum(tea), tea[1] / jam[1]) == pytest.approx((tea[0], jam[0], 3), abs=0.2)
    assert texts(svg)[-2:] == [["-20"], ["40"]]


def test_labels_keep_the_order_of_the_rows_where_a_series_has_a_gap():
    svg = draw("bar", "T", ["Month", "a", "b"], [["Jan", None, 1], ["Feb", 2, 3]])
    assert svg.index(">Jan<") < svg.index(">Feb<")


def test_a_slice_spans_its_share_and_the_legend_gives_it():
    svg = draw("pie", "T", ["Shop", "Sales"], [["a", 10], ["b", 30], ["c", 0]])
    quarter, _rest = shapes(svg, "path")
    start, _halfway, end, centre = (
        complex(float(x), float(y)) for x, y in re.findall(r"[ML ]([\d.]+),([\d.]+)", quarter["d"])
    )
    assert (end - centre) / (start - centre) == pytest.approx(1j, abs=0.001)
    assert [line for [line] in texts(svg)[2:11]] == ["a", "10", "25.0%", "b", "30", "75.0%", "c", "0", "0.0%"]


@pytest.mark.parametrize(
    "rows",
    [[["a", -1], ["b", 2]], [["a", 0]], [["a", 1], ["a", 2]], [["a", 1, 2]], [[number, 1] for number in range(9)]],
)
def test_a_pie_that_would_mislead_is_refused(rows):
    with pytest.raises(Unprocessable):
        draw("pie", "T", ["x", "y", "z"][: len(rows[0])], rows)
