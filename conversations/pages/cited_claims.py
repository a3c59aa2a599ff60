"""Finds each claim in an answer's HTML, and writes its citations with what the check of it found."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.html import format_html_join, strip_tags
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from conversations import citations
from conversations.citations import Place
from conversations.claims.checking import Claim, Evidence
from core import markdown

# This matches code, links and tags in cleaned HTML. A ref inside them must not become a link.
NOT_PROSE = re.compile(r'(<code\b.*?</code>|<a [^>]*href=.*?</a>|<(?:[^>"]|"[^"]*")*>)', re.S)
EDGE_OF_A_BLOCK = re.compile(r"</?(?:p|li|tr|h\d|blockquote|pre)\b")
BETWEEN_WORDS = re.compile(r"<(?:code|br|td|th|mo|sup)\b")
CITATION = re.compile(f"({citations.CITATION.pattern})")
MAX_QUOTED_CHARS = 60
MAX_LISTED = 20

# This writes the citation of a place, given the sentences in it that bear the claim out.
Chip = Callable[[Place, Sequence[range]], str]


@dataclass
class CitedClaim:
    text: str
    block: int
    places: list[Place] = field(default_factory=list)
    # These are the indexes of the pieces of HTML that are its citations.
    citations: list[int] = field(default_factory=list)


def pieces_of(page: str) -> Iterator[tuple[str, bool]]:
    """Yield each piece of the HTML, and whether it is prose. A citation is a piece of its own."""
    for index, piece in enumerate(NOT_PROSE.split(page)):
        yield from [(piece, False)] if index % 2 else ((each, True) for each in CITATION.split(piece))


def claims_in(pieces: Iterable[tuple[str, bool]], given: Mapping[str, Place]) -> list[CitedClaim]:
    """A claim reaches back to the citation before it, or to the start of its paragraph, list item or table row."""
    claims, words, block = list[CitedClaim](), "", 0
    for index, (piece, is_prose) in enumerate(pieces):
        if is_prose and (places := [given[ref] for ref in citations.refs_in(piece) if ref in given]):
            if not claims or claims[-1].block != block or any(map(str.isalnum, words)):
                claims.append(CitedClaim(html.unescape(words), block))
            claims[-1].places += places
            claims[-1].citations.append(index)
            words = ""
        elif is_prose:
            words += "" if CITATION.fullmatch(piece) else piece
        elif EDGE_OF_A_BLOCK.match(piece):
            words, block = "", block + 1
        else:
            words += " " if BETWEEN_WORDS.match(piece) else strip_tags(piece)
    return claims


@dataclass
class Doubts:
    """The quotations and figures that the cited sources lack."""

    quotations: list[str] = field(default_factory=list)
    figures: list[str] = field(default_factory=list)

    def misquotes(self) -> list[str]:
        return [_("“%(words)s” is not in the source") % {"words": words} for words in self.quotations]

    def unsourced(self) -> list[str]:
        return [_("not in the passage: %(figures)s") % {"figures": "; ".join(self.figures)}] if self.figures else []

    def html(self) -> str:
        reason = _("It may have been worked out from the figures there.")
        loud = format_html_join(
            "", ' <span class="misquoted" role="note">{}</span>', zip(self.misquotes(), strict=True)
        )
        quiet = ((reason, words) for words in self.unsourced())
        return loud + format_html_join("", ' <span class="unsourced" role="note" title="{}">({})</span>', quiet)


@dataclass
class Checker:
    given: Mapping[str, Place]
    prepared: dict[Place, Evidence] = field(default_factory=dict)

    def evidence(self, places: Iterable[Place]) -> list[Evidence]:
        return [self.prepared.get(place) or self.prepared.setdefault(place, Evidence(place)) for place in places]

    def narrowed(self, place: Place, claim: Claim) -> tuple[Place, Sequence[range]]:
        """A citation of a whole read leads to one of its passages, if that has all the sentences."""
        if not (claim.quotations or claim.figures):
            return place, []
        sentences = self.evidence([place])[0].key_sentences(claim)
        for part in place.parts if sentences else ():
            if part.ref and part.offset <= sentences[0].start and sentences[-1].stop <= part.offset + part.length:
                return self.given.get(part.ref, place), sentences
        return place, sentences

    def doubts(self, cited: CitedClaim, claim: Claim, claims: Sequence[CitedClaim]) -> Doubts:
        """A claim may draw on any passage that its paragraph cites, and on any query that the answer cites."""
        # The text of a viewed page or of a review's cell is not at hand, and could hold anything.
        if not all(place.text or place.sql for place in cited.places):
            return Doubts()
        near = {place: 1 for each in claims for place in each.places if each.block == cited.block or place.sql}
        files = {place.address for place in near}
        sources = near | {place: 1 for place in self.given.values() if claim.quotations and place.address in files}
        missing = claim.quotations_missing_from(self.evidence(sources))
        quotations = [Truncator(quotation).chars(MAX_QUOTED_CHARS) for quotation in missing]
        return Doubts(quotations, list(claim.figures_missing_from(self.evidence(near))))

    def doubts_in(self, text: str) -> Doubts:
        """Check a whole text in Markdown."""
        claims = claims_in(pieces_of(markdown.to_html(text)), self.given) if citations.refs_in(text) else []
        found = [self.doubts(cited, Claim(cited.text), claims) for cited in claims]
        quotations = dict.fromkeys(words for each in found for words in each.quotations)
        figures = dict.fromkeys(figure for each in found for figure in each.figures)
        return Doubts(list(quotations)[:MAX_LISTED], list(figures)[:MAX_LISTED])

    def with_citations(self, page: str, chip: Chip) -> str:
        pieces = list(pieces_of(page))
        written, claims = [piece for piece, _is_prose in pieces], claims_in(pieces, self.given)
        for cited in claims:
            claim = Claim(cited.text)
            chips = {place: chip(*self.narrowed(place, claim)) for place in cited.places}
            for index in cited.citations:
                written[index] = citations.replace_refs(written[index], self.given, chips.__getitem__)
            written[cited.citations[-1]] += self.doubts(cited, claim, claims).html()
        return "".join(written)
