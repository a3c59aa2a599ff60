"""Number formats. anydoc applies them, but gives a bare number for any code that it does not wholly understand."""

import datetime
import re
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import quoteattr

from .markdown import markdown, table_rows
from .package import RELATIONSHIPS, relationships, xml_text, zipped

SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
# A file may name these by number alone. All date formats are alike here, because we write ISO dates.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    48: "##0.0E+0",
    12: "# ?/?",
    13: "# ??/??",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    49: "@",
    **dict.fromkeys([5, 6, 42], "$#,##0;($#,##0)"),
    **dict.fromkeys([7, 8, 44], "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys([37, 38, 41], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40, 43], "#,##0.00;(#,##0.00)"),
    **dict.fromkeys([14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58], "yyyy-mm-dd"),
    **dict.fromkeys([18, 19, 20, 21, 32, 33, 45], "hh:mm:ss"),
    **dict.fromkeys([22, 34, 35, 55, 56], "yyyy-mm-dd hh:mm"),  # times in Chinese, dates in Japanese and Korean
}
TOKEN = re.compile(
    r'"[^"]*"|[\\!_*].|\[[^\]]*\]|general|g/(?:通用格式|標準|표준)|am/pm|a/p|e[+-]|s+[.,]0+|/[1-9]\d*|.',
    re.I | re.DOTALL,
)
SUPPORTED = re.compile(r"[0#?.,%@/]|/\d+|e[+-]|general|[_*].|\[[<>=].*", re.I | re.DOTALL)
DATE_PART = re.compile(r"[ymdhs]|am/pm|a/p|\[(?:h+|m+|s+)\]|s+[.,]0+", re.I)
DATE_SYNONYMS = {"e": "y", "g": "y", "b": "y", "a": "d"}  # years of an era, and East Asian weekdays
CURRENCY = re.compile(r"\[\$([^-\]]*).*", re.DOTALL)
# anydoc rounds to whole seconds, so a finer time passes through it as a number between these noncharacters.
FINE_TIME = re.compile("\ufde0(?P<kind>[dt])(?P<places>[1-3]) (?P<days>\\d{1,7}\\.\\d+)\ufde0")
BATCH_CELLS = 200_000


def code_of(number: int, declared: Mapping[int, str]) -> str:
    return declared.get(number) or BUILT_IN.get(number, "General")


def supported_code(code: str) -> str:
    """Rewrite a format in the grammar that anydoc knows. Add a minus where only colour showed the sign."""
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append("General" if token.lower().startswith("g/") else token)
    plain = [as_date(section) or list(map(as_number, section)) for section in sections]
    if len(plain) > 1 and hides_the_sign(plain[0], plain[1]):
        plain[1].insert(0, '"-"')
    # anydoc gives a section with a condition a minus sign of its own.
    plain = [[token for token in section if token != '"-"'] if "[<0]" in section else section for section in plain]
    return ";".join(map("".join, plain))


def has_digits(section: list[str]) -> bool:
    return any(token.lower() in ("0", "#", "?", "general") for token in section)


def as_date(section: list[str]) -> list[str]:
    if has_digits(section) or "@" in section:
        return []
    parts = [DATE_SYNONYMS.get(token.lower(), token) for token in section]
    if not any(map(DATE_PART.fullmatch, parts)):
        return []
    if fine := next(filter(None, (re.fullmatch("s+[.,](0+)", part, re.I) for part in parts)), None):
        kind = "d" if {"y", "d"} & set(map(str.lower, parts)) else "t"
        return [f'"\ufde0{kind}{min(len(fine[1]), 3)} "0.000000000000"\ufde0"']
    return [part if DATE_PART.fullmatch(part) or part.startswith(("[<", "[>", "[=")) else " " for part in parts]


def as_number(token: str) -> str:
    if SUPPORTED.fullmatch(token):
        return token
    if currency := CURRENCY.fullmatch(token):
        token = currency[1]
    elif len(token) > 1:  # quoted, escaped, or in brackets like a colour
        token = {'"': token[1:-1], "[": ""}.get(token[0], token[1:])
    return '\\"' if token == '"' else f'"{token}"' if token else ""


def hides_the_sign(positive: list[str], negative: list[str]) -> bool:
    def literals(section: list[str]) -> set[str]:
        return set("".join(token for token in section if token.startswith('"'))) - set('" ')

    has_conditions = any(token.startswith("[") for token in positive + negative)
    return has_digits(negative) and not has_conditions and literals(negative) <= literals(positive)


def with_fine_times(text: str, from_1904: bool) -> str:
    def shown(match: re.Match[str]) -> str:
        places = int(match["places"])
        seconds, fraction = divmod(round(float(match["days"]) * 86400 * 10**places), 10**places)
        if match["kind"] == "t" or seconds > 2_950_000 * 86400:  # That is past the year 9975.
            return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:0{places}}"
        start = datetime.datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30")
        return f"{start + datetime.timedelta(seconds=seconds)}.{fraction:0{places}}"

    return FINE_TIME.sub(shown, text).replace("\ufde0", "")


def shown_numbers(cells: Sequence[tuple[float, str]], from_1904: bool = False) -> list[str]:
    """Format each number. anydoc can only do that in a workbook, so we build one."""
    distinct = list(dict.fromkeys(cells))
    shown: dict[tuple[float, str], str] = {}
    for start in range(0, len(distinct), BATCH_CELLS):
        batch = distinct[start : start + BATCH_CELLS]
        rows = table_rows(with_fine_times(markdown(one_column(batch, from_1904), "xlsx"), from_1904))
        shown |= zip(batch, (row[1].strip() if len(row) > 1 else "" for row in rows), strict=True)
    return [shown[cell] for cell in cells]


def one_column(cells: list[tuple[float, str]], from_1904: bool) -> bytes:
    """A filler cell before each number keeps its row, even if the format shows nothing."""
    styles = {code: index for index, code in enumerate(dict.fromkeys(code for _, code in cells))}
    formats = "".join(
        f'<numFmt numFmtId="{index}" formatCode={quoteattr(xml_text(supported_code(code)))}/>'
        for code, index in styles.items()
    )
    uses = "".join(f'<xf numFmtId="{index}"/>' for index in styles.values())
    rows = "".join(
        f'<row><c t="b"><v>1</v></c><c s="{styles[code]}"><v>{number!r}</v></c></row>' for number, code in cells
    )
    listings = f"<numFmts>{formats}</numFmts><cellXfs>{uses}</cellXfs>"
    sheets = f'<workbookPr date1904="{from_1904:d}"/><sheets><sheet name="a" r:id="sheet.xml"/></sheets>'
    parts = {
        "_rels/.rels": relationships({"book.xml": "officeDocument"}),
        "_rels/book.xml.rels": relationships({"sheet.xml": "worksheet", "styles.xml": "styles"}),
        "book.xml": f'<workbook xmlns="{SPREADSHEET}" xmlns:r="{RELATIONSHIPS}">{sheets}</workbook>',
        "styles.xml": f'<styleSheet xmlns="{SPREADSHEET}">{listings}</styleSheet>',
        "sheet.xml": f'<worksheet xmlns="{SPREADSHEET}"><sheetData>{rows}</sheetData></worksheet>',
    }
    return zipped(parts)
