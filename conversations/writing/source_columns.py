"""In a spreadsheet, citations get a column beside their values. Inside a cell they would defeat filters and sums."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mode

from conversations.citations import CITATION, REF, Place, refs_in
from conversations.pages.sources import in_words
from core.errors import BadInput
from documents.tables.engine.delimited import DECLARATION
from documents.tables.engine.formulas import delimiter_in

RUN = rf"{CITATION.pattern}(?:[,;，、]? ?{CITATION.pattern})*+"
CITATIONS = re.compile(rf" ?(?:[(（]{RUN}[)）]|{RUN})")
CHINESE, KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]")

Given = Mapping[str, Place]


@dataclass(frozen=True)
class Cited:
    value: str
    source: str = ""


def is_citation(text: str, given: Given) -> bool:
    """A product code in brackets can look like a ref, so only what a tool gave counts."""
    return not given.keys().isdisjoint(refs_in(text))


def without_citations(text: str, given: Given) -> str:
    return CITATIONS.sub(lambda found: "" if is_citation(found[0], given) else found[0], text)


def sources_in(texts: Iterable[str], given: Given) -> str:
    runs = (run for text in texts for run in CITATIONS.findall(text) if is_citation(run, given))
    named = (in_words(given[ref]) if ref in given else f"[{ref}]" for run in runs for ref in refs_in(run))
    return "; ".join(dict.fromkeys(named))


def needs_column(cells: Iterable[Cited]) -> bool:
    """A citation that is alone in its cell is in no value's way, as in the agent's own column of sources."""
    return any(cell.source and cell.value for cell in cells)


def header_beside(header: Cited, headers: Sequence[Cited]) -> str:
    words = "".join(each.value for each in headers)
    if CHINESE.search(words) and not KANA.search(words):
        return f"{header.value}（来源{'：' * bool(header.source)}{header.source}）"
    return f"{header.value} (source{': ' * bool(header.source)}{header.source})".lstrip()


def cited_in(text: str, given: Given) -> Cited:
    source = sources_in([text], given)
    return Cited(without_citations(text, given).strip(), source) if source else Cited(text)


def with_source_columns(rows: Sequence[Sequence[Cited]]) -> list[list[str]]:
    """The rows may differ in length, as a title above the header does."""
    usual_length = mode(len(row) for row in rows if row)
    headers = next(row for row in rows if len(row) == usual_length)
    cited = {at for row in rows for at, cell in enumerate(row) if needs_column([cell])}

    def cells_for(row: Sequence[Cited], at: int) -> list[str]:
        if at not in cited:
            return [row[at].source or row[at].value]
        return [row[at].value, header_beside(row[at], row) if row is headers else row[at].source]

    return [[text for at in range(len(row)) for text in cells_for(row, at)] for row in rows]


def in_delimited(content: str, kind: str, given: Given) -> str:
    """`kind` is the file's extension. A file that cites nothing stays as it was written."""
    if not is_citation(content, given):
        return content

    def without_commas(citation: re.Match[str]) -> str:
        return (
            "".join(f"[{ref}]" for ref in REF.findall(citation[0])) if is_citation(citation[0], given) else citation[0]
        )

    text = CITATION.sub(without_commas, content.removeprefix("\ufeff"))
    delimiter = delimiter_in(text)
    if delimiter not in text and "," not in text:
        delimiter = {"csv": ",", "psv": "|"}.get(kind, "\t")
    declaration = declared[0] if (declared := DECLARATION.match(text)) else ""
    try:
        rows = list(csv.reader(io.StringIO(text.removeprefix(declaration), newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise BadInput(f"The rows cannot be read: {error}.") from None
    written = io.StringIO()
    writer = csv.writer(written, delimiter=delimiter, lineterminator="\r\n" if "\r\n" in text else "\n")
    writer.writerows(with_source_columns([[cited_in(cell, given) for cell in row] for row in rows]))
    return "\ufeff" * content.startswith("\ufeff") + declaration + written.getvalue()
