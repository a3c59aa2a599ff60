"""Follows a text from heading to heading, and knows the sections that are open."""

from collections.abc import Iterator
from dataclasses import dataclass

from documents.filetypes import extension
from documents.models import StoredFile, TextSource

from . import lookalikes
from .boundaries import Boundary, BoundaryFinder
from .candidates import Candidate, CandidateFinder


@dataclass(frozen=True)
class Heading:
    offset: int
    # This is where the heading's own lines end. It equals `offset` if the title runs into a paragraph.
    end: int
    # This holds the titles of the enclosing sections, outermost first, and then the heading's own.
    trail: tuple[str, ...]
    # If this is false, no section begins here, and the trail holds those that still apply.
    is_start: bool = True


class HeadingScanner:
    """Finds the headings of one file. Call `scan` with its text in order, in stretches of many pages."""

    def __init__(self, file: StoredFile) -> None:
        self.file, self.is_pdf = file, extension(file.name) == "pdf"
        self.is_markdown = file.text_source == TextSource.CONVERTED or extension(file.name) in {"md", "markdown", "mdx"}
        self.finder = CandidateFinder(is_markdown=self.is_markdown, is_pdf=self.is_pdf)
        self.open_sections: list[Boundary] = []

    def scan(self, text: str, start: int) -> Iterator[Heading]:
        text = text.replace("\u00a0", " ")
        finder = BoundaryFinder(text, self.candidates(text, start), is_markdown=self.is_markdown, is_pdf=self.is_pdf)
        for boundary in finder.boundaries():
            kept = [outer for outer in self.open_sections if boundary.lies_in(outer)]
            offset, candidate = start + boundary.offset, boundary.candidate
            if candidate or len(kept) < len(self.open_sections):
                self.open_sections = [*kept, boundary] if candidate else kept
                trail = tuple(each.candidate.text for each in self.open_sections if each.candidate)
                yield Heading(offset, start + candidate.end if candidate else offset, trail, is_start=bool(candidate))

    def candidates(self, text: str, start: int) -> list[Candidate]:
        found = list(self.finder.find(text))
        lookalikes.doubt_lists(text, found)
        kept = lookalikes.without_bibliography(lookalikes.without_contents(text, found))
        if self.is_pdf:
            pages = [page - start for page in self.file.text_pages if 0 <= page - start < len(text)]
            kept = lookalikes.without_running_titles(kept, pages)
        elif sum(each.is_certain for each in found) > 1:
            lookalikes.doubt_unmarked_numbers(text, kept)
        lookalikes.doubt_announced_attachments(text, kept)
        plausible = set(lookalikes.without_repeated_attachments(kept))
        return [each for each in found if each in plausible or each.is_certain]
