"""What a Word file or a PDF takes from its chat and project: sources for footnotes, pictures and the template."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import unquote

from django.utils.translation import gettext as _
from markdown_it.token import Token

from conversations import citations
from conversations.citations import Place
from conversations.models import Thread, ThreadFile
from conversations.pages.cited_claims import Checker, Doubts
from conversations.pages.sources import Files, files_at
from conversations.writing import revising
from conversations.writing.citing import add_footnotes, with_sources_named
from conversations.writing.source_labels import labelled_for
from core.errors import BadInput, DomainError, Unprocessable
from core.escaping import one_line
from core.file_links import ROOT
from documents.filetypes import extension
from documents.models import BULKY_FIELDS, Document
from documents.typesetting.client import MissingFont, Picture, picture_of
from documents.word_template import blank_copy, pdf_look, template_of

MAX_PICTURES, MAX_FOOTNOTES = 50, 2000
LEFT_OUT = "A picture was left out, and only its description is there: {}"
NOT_HERE = "{} is no file of this conversation. Revise its path, or tell the user."
NO_TEMPLATE = "The project's Word template was not used: {} Tell the user."
PART_OF_TEMPLATE = "A drawing in the template's header or footer is missing in a PDF, but not in Word. Tell the user."
MAX_WARNINGS = 5
# In code or data, a source's name would break the syntax. Word and PDF get footnotes, and sheets a column.
PROSE = {"md", "markdown", "txt"}

Read = TypeVar("Read")


def files_by_path(thread: Thread, paths_given: Mapping[str, str]) -> dict[str, ThreadFile]:
    """`paths_given` maps the path that the agent asked for to the one that its file got."""
    files = thread.files_for_the_agent().defer(*BULKY_FIELDS)
    found = {path: file for file in files for path in (file.virtual_path, one_line(file.virtual_path))}
    return found | {asked: found[path] for asked, path in paths_given.items() if path in found}


def children_of(tokens: Sequence[Token], kind: str) -> list[Token]:
    return [child for token in tokens for child in token.children or () if child.type == kind]


@dataclass
class Materials:
    given: Mapping[str, Place] = field(default_factory=dict)
    cited_files: Files = field(default_factory=dict)
    files: Mapping[str, ThreadFile] = field(default_factory=dict)
    project_id: str | None = None
    # These tell the agent what was left out.
    warnings: list[str] = field(default_factory=list)
    drawn: dict[str, Picture | DomainError] = field(default_factory=dict)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(warning)

    def picture(self, file: ThreadFile) -> Picture:
        if file.pk not in self.drawn:
            try:
                self.drawn[file.pk] = picture_of(file)
            except DomainError as reason:
                self.drawn[file.pk] = reason
        if isinstance(drawn := self.drawn[file.pk], DomainError):
            raise drawn
        return drawn

    def images_in(self, tokens: Sequence[Token]) -> Iterator[tuple[Token, ThreadFile | None]]:
        for image in children_of(tokens, "image"):
            path = image.meta.get("path") or f"{ROOT}uploads/{unquote(str(image.attrs['src']))}"
            yield image, self.files.get(path)

    def add_to(self, tokens: Sequence[Token]) -> None:
        add_footnotes(tokens, self.given, self.cited_files)
        images = list(self.images_in(tokens))
        pictures = sum(file is not None for _image, file in images)
        if pictures > MAX_PICTURES or len(children_of(tokens, "footnote")) > MAX_FOOTNOTES:
            message = _("A Word or PDF file can hold %(pictures)s pictures and %(footnotes)s footnotes at most.")
            raise BadInput(message % {"pictures": MAX_PICTURES, "footnotes": f"{MAX_FOOTNOTES:,}"})
        for image, file in images:
            try:
                if file is None:
                    raise BadInput(NOT_HERE.format(unquote(str(image.attrs["src"]))[:200]))
                image.meta["picture"] = self.picture(file)
            except DomainError as reason:
                self.warn(LEFT_OUT.format(one_line(str(reason))))

    def template_as(self, read: Callable[[Document], Read]) -> Read | None:
        """A template that was replaced by an unreadable file must not stop every member's reports."""
        template = template_of(self.project_id) if self.project_id else None
        try:
            return read(template) if template else None
        except DomainError as reason:
            self.warnings.append(NO_TEMPLATE.format(one_line(str(reason))))
            return None

    def word_template(self) -> bytes | None:
        return self.template_as(blank_copy)

    def pdf_look(self) -> dict[str, Any] | None:
        look = self.template_as(pdf_look)
        if look and look["no_font_for"]:
            message = _("The header or footer of the project's template cannot be set in a PDF. %(reason)s")
            raise Unprocessable(message % {"reason": MissingFont(look["no_font_for"])})
        if look and not look["is_whole"]:
            self.warnings.append(PART_OF_TEMPLATE)
        return look


@dataclass(frozen=True)
class ChatMaterials:
    """What a chat has to offer. Its messages are only gone through for a text that needs them."""

    thread: Thread

    @cached_property
    def given(self) -> dict[str, Place]:
        return citations.by_ref(citations.places_read(self.thread.messages().iterator()))

    def naming_sources(self, text: str, name: str) -> str:
        """Replace refs with the names of their sources, where that suits a file of this name."""
        if extension(name) not in PROSE or not citations.refs_in(text):
            return text
        return with_sources_named(text, self.given, extension(name))

    def doubts_in(self, text: str, name: str, copied_from: Sequence["ChatMaterials"] = ()) -> Doubts:
        if extension(name) not in {*PROSE, "docx", "pdf", "xlsx"} or not citations.refs_in(text):
            return Doubts()
        given = {ref: place for chat in [self, *copied_from] for ref, place in chat.given.items()}
        return Checker(given).doubts_in(text)

    def pictures(self) -> dict[str, ThreadFile]:
        return files_by_path(self.thread, revising.paths_given(self.thread.messages().iterator()))

    def for_text(self, text: str, copied_from: Sequence["ChatMaterials"] = (), added: str = "") -> Materials:
        """A text that was copied keeps the sources and pictures of its chats. `added` is what this chat put into it."""
        refs, chats = citations.refs_in(text), [self, *copied_from]
        given = {ref: chat.given[ref] for chat in chats for ref in refs if ref in chat.given}
        cited = files_at(self.thread, {each.address for place in given.values() for each in place.all_cited})
        files: dict[str, ThreadFile] = {}
        if "![" in text:
            own = self.pictures()
            files = own | {path: file for chat in copied_from for path, file in chat.pictures().items()}
            # Both chats may have a chart of one name.
            files |= {path: file for path, file in own.items() if path.rpartition("/")[2] in unquote(added)}
        return Materials(labelled_for(text, given, cited), cited, files, self.thread.project_id)
