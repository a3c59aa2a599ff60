from xml.etree import ElementTree

import pytest

from core.errors import Unprocessable
from documents.tables.charts import draw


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


@pytest.mark.parametrize("kind", ["bar", "line", "scatter"])
@pytest.mark.parametrize("rows", [[[1, 0]], [[None, 1e15], [2.5, None], [3, -1e-9]], [["</text><script>\x01", 5]]])
def test_odd_values_give_sound_svg_in_which_text_stays_text(kind, rows):
    svg = draw(kind, "<script>&", ["x", "<y>"], rows)
    assert shapes(svg, "text")[0]["text"] == "<script>&"
    assert not any(word in svg for word in ("<script", '"nan', '"inf'))


@pytest.mark.parametrize("rows", [[], [["a", "b"]], [["a", 1], ["a", 2]], [[number, 1] for number in range(61)]])
def test_what_cannot_be_drawn_truly_is_refused(rows):
    with pytest.raises(Unprocessable):
        draw("bar", "T", ["x", "y"], rows)
