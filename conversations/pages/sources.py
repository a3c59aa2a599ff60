"""Citations as links into the preview."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from pathlib import PurePosixPath

from django.db.models import Q
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from conversations import citations
from conversations.citations import Place, Source
from conversations.models import Event, Thread, ThreadFile
from conversations.pages.cited_claims import Checker
from conversations.search.links import link_to, sources_in_chats
from core import markdown
from core.escaping import one_line
from core.file_links import ROOT
from documents import paths
from documents.forwarding import forwardings_from
from documents.models import Document, Passage
from documents.text.quotes import quote_of
from projects.access import Access, accessible
from reviews.lookup import reviews_for
from reviews.models import Review

REVIEWS = "/workspace/reviews/"
MAX_EARLIER_REFS = 100
MAX_SQL_IN_A_LINK = 2000


@dataclass(frozen=True)
class CitedFile:
    """A cited file as it is now."""

    file: Document | ThreadFile | Thread | Review | None = None
    newer_version: Document | None = None


Files = Mapping[str, CitedFile]


@dataclass(frozen=True)
class LinkedSource:
    source: Source
    file: Document | ThreadFile | Thread | Review | None
    newer_version: Document | None

    @property
    def newer_url(self) -> str | None:
        return preview_url(self.newer_version) if self.newer_version else None

    @property
    def state(self) -> str:
        if self.newer_version:
            return _("Replaced")
        return _("In the trash") if self.is_in_trash else "" if self.file else _("No longer available")

    @property
    def is_chat(self) -> bool:
        return self.source.places[0].seq is not None

    @property
    def has_preview(self) -> bool:
        return not (self.is_chat or isinstance(self.file, Review))

    @property
    def is_in_trash(self) -> bool:
        return isinstance(self.file, Document) and self.file.trashed_at is not None

    def url(self, place: Place, sentences: Sequence[range] = (), *, is_kept: bool = False) -> str | None:
        """`is_kept` is for a link in a file, which must still lead somewhere when the trash has been emptied."""
        if self.file is None or (self.is_in_trash and not self.newer_version):
            return None
        if isinstance(self.file, Thread):
            return link_to(self.file.pk, place.seq)
        if isinstance(self.file, Review):
            return self.file.get_absolute_url()
        preview = preview_url(self.file)
        if is_kept and isinstance(self.file, Document):
            preview = reverse("document", args=[self.file.project_id, self.file.pk])
        if place.sql:
            # A document's preview cannot run a query that also read a file of the chat.
            needs_chat = any(each.address.startswith(ROOT) for each in place.queried)
            can_run = len(place.sql) < MAX_SQL_IN_A_LINK and not (needs_chat and isinstance(self.file, Document))
            asked = {"sql": place.sql} if can_run else {"sheet_name": place.sheet or ""}
            return f"{preview}?{urlencode({'view': 'table'} | asked)}"
        is_anew = is_read_anew(self.file, place)
        # In a range of pages, the preview finds that of the first sentence by itself.
        is_page_known = is_anew or not sentences or place.first_page == place.last_page
        page = {"page": place.first_page} if place.first_page and is_page_known else {}
        if is_anew and not place.text:
            # Without its words the passage cannot be found again, and its old offset would mark another.
            return f"{preview}?{urlencode(page or {'offset': place.offset})}"
        keys = [f"{each.start}-{each.stop}" for each in sentences]
        marks = {"quote": quote_of(place.text)} if is_anew else {"key": keys}
        return f"{preview}?{urlencode({'offset': place.offset, 'length': place.length} | page | marks, doseq=True)}"

    def chip(self, url: str | None) -> str:
        name, opens = (short_name(self.source.name), " data-preview") if self.has_preview else (self.source.name, "")
        inside = format_html('<span class="clip">{}</span> {}', name, labels_of(self.source))
        title = " · ".join(filter(None, [source_in_words(self.source), self.state]))
        if url:
            inside = format_html("<s>{}</s>", inside) if self.state else inside
            return format_html('<a class="citation"{} href="{}" title="{}">{}</a>', opens, url, title, inside)
        return format_html('<s class="citation" title="{}">{}</s>', title, inside)

    @property
    def links(self) -> list[tuple[str, str | None]]:
        """Return a link for each range of pages or, in a file without pages, for each line or passage."""
        links: dict[str, str | None] = {}
        for number, place in enumerate(sorted(self.source.places, key=lambda place: place.offset), 1):
            links.setdefault(label_of(place) or _("passage %(number)d") % {"number": number}, self.url(place))
        return list(links.items())


def is_read_anew(file: Document | ThreadFile, place: Place) -> bool:
    return bool(file.text_read_at and place.read_at and file.text_read_at > place.read_at)


def texts_from_index(places: Iterable[Place], files: Files) -> dict[Place, Place]:
    """Map each passage of "Search first" to itself with its text, where the index still has that as it was."""
    file_ids = {
        place: file.pk
        for place in places
        if place.is_text_in_index
        and isinstance(file := files.get(place.address, CitedFile()).file, Document | ThreadFile)
        and not is_read_anew(file, place)
    }
    rows = Passage.objects.filter(file_id__in=file_ids.values(), offset__in={place.offset for place in file_ids})
    passages = {(passage.file_id, passage.offset): passage for passage in rows}
    return {
        place: replace(place, text=passage.text, context=f"{passage.section}\n{passage.table_header}")
        for place, file_id in file_ids.items()
        if (passage := passages.get((file_id, place.offset))) and len(passage.text) == place.length
    }


def preview_url(file: Document | ThreadFile) -> str:
    if isinstance(file, ThreadFile):
        return reverse("chat_file", args=[file.thread_id, file.pk])
    if file.trashed_at:
        return reverse("trashed_document", args=[file.pk])
    return reverse("document", args=[file.project_id, file.pk])


def label_of(place: Place) -> str:
    if place.label is not None:
        return place.label
    if place.sql and place.first_page is None:
        return place.sheet or _("query")
    if place.date or place.time:
        return place.date or place.time
    if place.first_page is None:
        return _("line %(number)s") % {"number": place.line} if place.line else ""
    if place.first_page == place.last_page:
        return _("p. %(page)s") % {"page": place.first_page}
    return _("pp. %(first)s–%(last)s") % {"first": place.first_page, "last": place.last_page}


def labels_of(source: Source) -> str:
    version = _("earlier version") if any(place.is_earlier_version for place in source.places) else ""
    return ", ".join(dict.fromkeys(filter(None, [version, *map(label_of, source.places)])))


def source_in_words(source: Source) -> str:
    return ", ".join(filter(None, [source.name, labels_of(source)]))


def in_words(place: Place) -> str:
    """Name the place or, for a query, every file and sheet that it read."""
    return "; ".join(map(source_in_words, citations.sources_of(place.all_cited)))


def short_name(path: str) -> str:
    """Keep the file's own folder, which tells one index.md from the next."""
    file = PurePosixPath(path)
    return paths.join(file.parent.name, file.stem)


def linked(places: Sequence[Place], files: Files) -> list[LinkedSource]:
    now = ((source, files.get(source.address, CitedFile())) for source in citations.sources_of(places))
    return [LinkedSource(source, cited.file, cited.newer_version) for source, cited in now]


def files_at(thread: Thread, addresses: Collection[str]) -> Files:
    documents = accessible(Document.objects.all(), thread.reader, Access.READ).only(
        "project_id", "trashed_at", "text_read_at"
    )
    found = documents.in_bulk(addresses)
    files = {address: CitedFile(document) for address, document in found.items()}
    off_the_shelf = [address for address in addresses if address not in found or found[address].trashed_at]
    for address, forwarding in forwardings_from(thread.reader, off_the_shelf).items():
        successor = forwarding.successor
        if forwarding.same_content:
            files[address] = CitedFile(successor)
        elif not successor.trashed_at:
            files[address] = CitedFile(found.get(address), successor)
    # Add all of the chat's files, because an answer may link to one without citing it.
    for file in thread.files_in_line().only("thread_id", "kind", "name", "text_read_at"):
        files[file.virtual_path] = files[one_line(file.virtual_path)] = CitedFile(file)
    review_ids = [address.rpartition("/")[2] for address in addresses if address.startswith(REVIEWS)]
    for review in reviews_for(thread.reader, Access.READ).filter(pk__in=review_ids):
        files[review.get_absolute_url()] = CitedFile(review)
    return files | {link: CitedFile(found) for link, found in sources_in_chats(thread.reader, addresses).items()}


def earlier_places(thread: Thread, refs: Collection[str], *, before: int) -> list[Place]:
    """Return the places that earlier turns were given under these refs, since a later answer may cite them."""
    mentions = (
        Q(event_type=Event.Type.TOOL, content__content__icontains=ref)
        | Q(event_type=Event.Type.AI, content__additional_kwargs__passages__icontains=ref)
        for ref in sorted(refs)[:MAX_EARLIER_REFS]
    )
    places = citations.places_read(thread.messages().filter(reduce(or_, mentions, Q(pk__in=[])), seq__lt=before))
    return [place for place in places if any(each.ref in refs for each in (place, *place.parts))]


@dataclass(frozen=True)
class Citable:
    """The places that a turn's answer can cite, and their files."""

    given: Mapping[str, Place] = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    # For each file that the turn wrote, this maps the path that the agent asked for to the one that it got.
    paths_given: Mapping[str, str] = field(default_factory=dict)

    def with_places(self, thread: Thread, places: Sequence[Place]) -> "Citable":
        files = files_at(thread, {place.address for place in places})
        return replace(self, given={**self.given, **citations.by_ref(places)}, files={**self.files, **files})

    def chip(self, place: Place, sentences: Sequence[range]) -> str:
        named = place.from_turn_at(sentences[0].start) if sentences else place
        chips = []
        for each in linked(named.all_cited, self.files):
            chips.append(each.chip(each.url(each.source.places[0] if place.queried else place, sentences)))
        return " ".join(chips)

    @cached_property
    def urls(self) -> dict[str, str]:
        """Map each path that an answer may link to, of a file, review or chat that it was given, to its URL."""
        urls: dict[str, str] = {}
        for place in self.given.values():
            file = self.files.get(place.address, CitedFile()).file
            if isinstance(file, Thread):
                urls |= {link: link for link in (link_to(file.pk), link_to(file.pk, place.seq))}
            elif isinstance(file, ThreadFile):
                urls[file.virtual_path] = file.download_url
        urls |= {link: link for link, cited in self.files.items() if isinstance(cited.file, Review)}
        own = ((path, cited.file) for path, cited in self.files.items() if path.startswith(ROOT))
        urls |= {path: file.download_url for path, file in own if isinstance(file, ThreadFile)}
        return urls | {asked: urls[path] for asked, path in self.paths_given.items() if path in urls}

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.given)

    def html(self, answer: str) -> SafeString:
        return mark_safe(self.checker.with_citations(markdown.to_html(answer, self.urls), self.chip))

    def plain(self, answer: str) -> str:
        """Name the sources in words, for copying, because a ref means nothing outside this page."""
        return citations.replace_refs(answer, self.given, lambda place: f"({in_words(place)})")
