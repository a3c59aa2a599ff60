"""Labels for the sources of a file that leaves its chat, and whose reader may be unable to follow a link."""

import re
from collections.abc import Mapping
from dataclasses import replace

from django.utils import translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from conversations.citations import Place, refs_in
from conversations.models import ThreadFile
from conversations.pages.sources import REVIEWS, CitedFile, Files, is_read_anew, label_of
from documents.models import Document, Passage
from documents.search.passages import BETWEEN_HEADINGS
from documents.typesetting.fonts import east_asian_language

HAN = re.compile("[\u4e00-\u9fff]")
MAX_SECTION_CHARS = 60


def language_of(text: str) -> str | None:
    is_chinese = len(HAN.findall(text)) > len(text) / 10 and east_asian_language(text) == "zh-CN"
    return "zh-hans" if is_chinese else translation.get_language()


def section_of(place: Place, file: Document | ThreadFile) -> str:
    """Return the heading under which all of the place stands, as the search index has it."""
    passages = Passage.objects.filter(file_id=file.pk).values_list("section", flat=True)
    first = passages.filter(offset__lte=place.offset).order_by("-number")[:1]
    sections = {*first, *passages.filter(offset__gt=place.offset, offset__lt=place.offset + place.length)}
    return sections.pop().rpartition(BETWEEN_HEADINGS)[2] if len(sections) == 1 else ""


def labelled(place: Place, files: Files) -> Place:
    cited, label = files.get(place.address, CitedFile()), label_of(place)
    has_no_page = place.first_page is None and not (place.sql or place.time)
    if place.address.startswith(REVIEWS):
        label = _("review")
    elif has_no_page and isinstance(cited.file, Document | ThreadFile) and not is_read_anew(cited.file, place):
        label = Truncator(section_of(place, cited.file)).chars(MAX_SECTION_CHARS) or label
    version = _("earlier version") if place.is_earlier_version or cited.newer_version else ""
    queried = tuple(labelled(each, files) for each in place.queried)
    return replace(place, label=", ".join(filter(None, [version, label])), is_earlier_version=False, queried=queried)


def labelled_for(text: str, given: Mapping[str, Place], files: Files) -> dict[str, Place]:
    """Label the places that `text` cites, in its language."""
    with translation.override(language_of(text)):
        return {ref: labelled(given[ref], files) for ref in set(refs_in(text)) if ref in given}
