"""Writes a comparison as a Word file with tracked changes."""

import io
import re
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import PurePath
from typing import Literal

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from documents.comparing.changes import Comparison
from documents.comparing.stored import Compared
from documents.storage.serving import disposition

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
AUTHOR = "DeerFlow Projects"
NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
RIGHT_TO_LEFT = re.compile(r"[\W\d]*+[\u0590-\u08ff]")

Kind = Literal["same", "del", "ins"]
Piece = tuple[Kind, str]


def pieces_of(comparison: Comparison) -> Iterator[Piece]:
    """Unchanged stretches have the new text's layout. The spaces around a difference belong to it if they differ."""
    done = 0
    for difference in comparison.differences:
        was, now = comparison.old.reach(difference.old), comparison.new.reach(difference.new)
        old, new = comparison.old.shown(was.start, was.stop), comparison.new.shown(now.start, now.stop)
        before = shared_start(old, new)
        old, new = old.removeprefix(before), new.removeprefix(before)
        after = shared_start(old[::-1], new[::-1])[::-1]
        yield "same", comparison.new.shown(done, now.start) + before
        yield from (("del", old.removesuffix(after)), ("ins", new.removesuffix(after)), ("same", after))
        done = now.stop
    yield "same", comparison.new.shown(done, len(comparison.new.text))


def shared_start(old: str, new: str) -> str:
    """Return the spaces and cell edges that both begin with. The two line breaks that end a paragraph stay together."""
    leads = (re.findall(r"\n\n|[\s|]", text.removesuffix(text.lstrip(" \t\n|"))) for text in (old, new))
    return "".join(one for one, _other in takewhile(lambda pair: pair[0] == pair[1], zip(*leads, strict=False)))


def paragraphs_of(comparison: Comparison) -> Iterator[tuple[list[Piece], Kind]]:
    """Yield each paragraph's pieces, and what became of its end."""
    pieces: list[Piece] = []
    is_first = True
    for kind, text in pieces_of(comparison):
        *ended, rest = NOT_IN_XML.sub("\ufffd", text.lstrip("\n") if is_first else text).split("\n\n")
        for part in ended:
            yield [*pieces, (kind, part)], kind
            pieces = []
        pieces += [(kind, rest)] if rest else []
        is_first = is_first and not text.strip("\n")
    if pieces:
        pieces[-1] = pieces[-1][0], pieces[-1][1].rstrip("\n")
    yield pieces, "same"


def as_docx(comparison: Comparison) -> bytes:
    # These load on first use, to keep the server's start quick.
    import docx
    from docx.oxml.ns import qn
    from lxml.etree import SubElement

    document, numbers, now = docx.Document(), count(1), timezone.now().replace(microsecond=0)
    properties = document.core_properties
    properties.author, properties.comments, properties.created, properties.modified = AUTHOR, "", now, now
    body = document.element.body
    stamp = {qn("w:author"): AUTHOR, qn("w:date"): f"{now:%Y-%m-%dT%H:%M:%SZ}"}

    for pieces, ending in paragraphs_of(comparison):
        paragraph = SubElement(body, qn("w:p"))
        settings = SubElement(paragraph, qn("w:pPr"))
        if is_right_to_left := RIGHT_TO_LEFT.match("".join(text for _kind, text in pieces)):
            SubElement(settings, qn("w:bidi"))
        if ending != "same":
            SubElement(SubElement(settings, qn("w:rPr")), qn(f"w:{ending}"), stamp | {qn("w:id"): str(next(numbers))})
        for kind, text in filter(lambda piece: piece[1], pieces):
            holder = paragraph
            if kind != "same":
                holder = SubElement(paragraph, qn(f"w:{kind}"), stamp | {qn("w:id"): str(next(numbers))})
            run = SubElement(holder, qn("w:r"))
            if is_right_to_left and RIGHT_TO_LEFT.match(text):
                SubElement(SubElement(run, qn("w:rPr")), qn("w:rtl"))
            for part in filter(None, re.split(r"([\n\t])", text)):
                if part in {"\n", "\t"}:
                    SubElement(run, qn("w:br" if part == "\n" else "w:tab"))
                else:
                    tag = qn("w:delText" if kind == "del" else "w:t")
                    SubElement(run, tag, {qn("xml:space"): "preserve"}).text = part
    body.append(body.sectPr)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def redline_response(compared: Compared) -> HttpResponse:
    name = _("%(name)s (changes).docx") % {"name": PurePath(compared.new.file.name).stem}
    headers = {"Content-Disposition": disposition(name, inline=False)}
    return HttpResponse(as_docx(compared.comparison), CONTENT_TYPE, headers=headers)
