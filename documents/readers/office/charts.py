"""Writes a chart as a table of the figures that were saved with it."""

from itertools import groupby

from .markdown import Unread, aside, table
from .number_formats import shown_numbers
from .package import Element, number, value
from .placeholders import table_cell

Points = dict[int, str]  # by position, since a blank point is not stored


def markdown(title: str, tables: list[list[list[str]]]) -> str:
    if not tables:
        return Unread.CHART.remark(title)
    drawn = [table([[table_cell(cell) for cell in row] for row in rows]) for rows in tables]
    return "\n\n".join([aside("Chart", title.splitlines()) or "[Chart]", *drawn])


def open_xml_tables(chart: Element) -> list[list[list[str]]]:
    """Series that share their categories share a table."""
    tables = []
    every = [*classic_series(chart), *extended_series(chart)]
    for categories, same in groupby(every, lambda series: series[1]):
        names, _, columns = zip(*same, strict=True)
        if any(columns):
            positions = sorted(set(categories).union(*columns))
            rows = [[categories.get(at, str(at + 1)), *(column.get(at, "") for column in columns)] for at in positions]
            tables.append([[category_title(chart), *names], *rows])
    return tables


def classic_series(chart: Element) -> list[tuple[str, Points, Points]]:
    found = []
    for series in chart.iter("{*}ser"):
        categories = points(series.findall("{*}cat") + series.findall("{*}xVal"))
        found.append((name(series), categories, points(series.findall("{*}val") + series.findall("{*}yVal"))))
        if sizes := points(series.findall("{*}bubbleSize")):
            found.append((f"{name(series)} (size)".strip(), categories, sizes))
    return found


def extended_series(chart: Element) -> list[tuple[str, Points, Points]]:
    """Read waterfalls, funnels and the other kinds that came with Office 2016."""
    data = {each.get("id"): each for each in chart.iterfind("{*}chartData/{*}data")}
    return [
        (name(series), points(data[key].findall("{*}strDim")), points(data[key].findall("{*}numDim")))
        for series in chart.iter("{*}series")
        if (key := value(series, "{*}dataId")) in data
    ]


def name(series: Element) -> str:
    return " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v"))


def category_title(chart: Element) -> str:
    titles = (title for axis in chart.iter("{*}catAx", "{*}dateAx") for title in axis.iterchildren("{*}title"))
    return "".join(text.text or "" for title in titles for text in title.iter("{*}t", "{*}v"))


def points(sources: list[Element]) -> Points:
    """Categories may come in levels, such as quarters and then years. Each point is named by the outermost first."""
    found: Points = {}
    for source in sources:
        for level in source.findall(".//{*}lvl") or [source]:
            texts = {number(point.get("idx", "")): "".join(point.itertext()).strip() for point in level.iter("{*}pt")}
            code = level.findtext(".//{*}formatCode") or level.get("formatCode")
            for position, text in (formatted(texts, code) if code else texts).items():
                found[position] = f"{text} {found.get(position, '')}".strip()
    return found


def formatted(texts: Points, code: str) -> Points:
    numbers = {position: text for position, text in texts.items() if is_number(text)}
    return texts | dict(zip(numbers, shown_numbers([(float(text), code) for text in numbers.values()]), strict=True))


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
