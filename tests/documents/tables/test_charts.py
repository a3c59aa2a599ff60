import re
from xml.etree import ElementTree

import pytest

from core.errors import Unprocessable
from documents.tables.charts import draw, omissions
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


def words(svg):
    return [" ".join(lines) for lines in texts(svg)]


@pytest.mark.parametrize("kind", ["bar", "stacked_bar", "line"])
@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("Jan Apr", "Jan Feb Mar Apr", "Jan Feb Mar Apr"),
        ("1月 4月 12月", "1月 2月 3月", "1月 2月 3月 4月 12月"),
        ("11月 2月", "11月 12月 1月 2月", "11月 12月 1月 2月"),
        ("tea jam", "jam tea oil", "tea jam oil"),
    ],
)
def test_the_orders_of_the_series_are_merged(kind, first, second, merged):
    rows = [[label, name, 5] for name, labels in (("a", first), ("b", second)) for label in labels.split()]
    assert [each for each in words(draw(kind, "T", ["x", "s", "y"], rows)) if each in merged.split()] == merged.split()


@pytest.mark.parametrize(
    "rows",
    [
        [[2023, 1], [2024, 2], [2025, None], [2026, 3]],
        [[2023, 1], [2024, 2], [2026, 3]],
        [["2026-01", 1], ["2026-02", 2], ["2026-05", 3]],
        [["p", "a", 1], ["q", "a", 2], ["r", "b", 5], ["s", "a", 3]],
    ],
)
def test_no_solid_line_crosses_a_gap_and_every_label_stays(rows):
    svg = draw("line", "T", ["x", "y", "z"][: len(rows[0])], rows)
    assert [len(line["points"].split()) for line in shapes(svg, "polyline")][:2] == [2, 1]
    assert sum("stroke-dasharray" in line for line in shapes(svg, "line")) == 1
    assert {"A dashed line crosses a gap in the data.", *(str(row[0]) for row in rows)} <= set(words(svg))


@pytest.mark.parametrize("labels", [(202611, 202612, 202701), (20261230, 20261231, 20270101), (5, 10, 15)])
def test_months_and_days_written_as_numbers_are_evenly_spaced(labels):
    [line] = shapes(draw("line", "T", ["x", "y"], [[label, 1] for label in labels]), "polyline")
    first, second, third = (float(point.split(",")[0]) for point in line["points"].split())
    assert third - second == pytest.approx(second - first, abs=0.2)


@pytest.mark.parametrize("kind", ["bar", "stacked_bar", "line", "scatter", "pie"])
def test_a_chart_names_what_has_no_value(kind):
    rows, note = [["a", 1], ["b", None], ["c", None], ["d", 2]], "“Cap” has no value for 2 of 4: b, c"
    shown = words(draw(kind, "T", ["x", "Cap"], rows))
    assert note in shown
    assert note in omissions(kind, ["x", "Cap"], rows)
    assert shown.count("no value") == (2 if "bar" in kind else 0)
    assert omissions(kind, ["x", "Cap"], [["a", 1], ["d", 2]]) == []


def test_labels_without_values_give_way_when_there_are_too_many():
    shown = words(draw("bar", "T", ["x", "y"], [["a", 1], *([number, None] for number in range(100))]))
    assert shown[2:] == ["a", "1", "“y” has no value for 100 of 101: 0, 1, 2, 3, 4, 5, 6, 7, …"]


def test_a_row_without_a_place_on_the_axis_is_counted():
    rows = [[2025, 1], [2026, 2], [None, 9]]
    assert omissions("line", ["Year", "y"], rows) == ["Rows without a value for “Year” are not shown (1)."]
