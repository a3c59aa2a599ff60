from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from agent.tools import DISPENSABLE, UNLISTED
from core.api import MAX_OFFSET
from documents.search import finding, searching
from documents.tables import charts
from documents.text import outline
from documents.text.reading import MAX_LIMIT
from reviews.columns import type_named
from reviews.models import MAX_DOCUMENTS


def clamped(low: int, high: int) -> AfterValidator:
    return AfterValidator(lambda value: max(low, min(value, high)))


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def column_type(value: Any) -> str:
    return type_named(str(value or "text"))


Offset = Annotated[int, clamped(0, MAX_OFFSET)]


class Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


# Every request carries the descriptions, so an argument has one only if its name and its tool's leave a doubt.
class OneDocument(Arguments):
    document_id: str


class OneDocumentToRead(Arguments):
    document_id: str = Field("", description="Id or path")
    path: Annotated[str, UNLISTED] = ""


class InFolder(Arguments):
    folder: str = ""


class OneFile(Arguments):
    name: str


class AnyDocuments(InFolder):
    document_id: str | None = None


class AnyFiles(Arguments):
    name: str | None = None


class Listing(Arguments):
    offset: Offset = 0
    limit: Annotated[int, clamped(1, 200), DISPENSABLE] = 50


class Slice(Arguments):
    page: int | None = None
    line: int | None = None
    offset: Offset = 0
    limit: Annotated[int, clamped(1, MAX_LIMIT)] | None = None


class Search(Arguments):
    query: str = ""
    queries: Annotated[list[str], BeforeValidator(as_list), DISPENSABLE] = Field([], max_length=searching.MAX_QUERIES)
    per_document: Annotated[int, clamped(0, searching.MAX_PER_DOCUMENT), DISPENSABLE] = 0
    offset: Annotated[int, clamped(0, searching.MAX_OFFSET)] = 0
    limit: Annotated[Annotated[int, clamped(1, searching.MAX_LIMIT)] | None, DISPENSABLE] = None


class Find(Arguments):
    text: str = Field(min_length=1, max_length=finding.MAX_TEXT_CHARS)
    offset: Offset = 0
    limit: Annotated[int, clamped(1, finding.MAX_LIMIT), DISPENSABLE] = 20


class Outline(Arguments):
    contains: str = ""
    offset: Offset = 0
    limit: Annotated[int, clamped(1, outline.MAX_LIMIT), UNLISTED] = outline.DEFAULT_LIMIT


class Page(Arguments):
    page: int = 1


class DocumentPage(Page, OneDocument): ...


class FilePage(Page, OneFile): ...


class DocumentListing(InFolder, Listing): ...


class DocumentSlice(Slice, OneDocumentToRead): ...


class DocumentSearch(AnyDocuments, Search): ...


class DocumentFind(AnyDocuments, Find): ...


class DocumentOutline(Outline, OneDocument): ...


class FileSlice(Slice, OneFile): ...


class FileSearch(AnyFiles, Search): ...


class FileFind(AnyFiles, Find): ...


class FileOutline(Outline, OneFile): ...


class Describing(Arguments):
    contains: str = Field("", description="In a table, file or column name")
    offset: Offset = 0


class Query(Arguments):
    sql: str = Field(min_length=1)


class Chart(Query):
    kind: charts.Kind
    title: str = Field(min_length=1, max_length=90)


class SavedQuery(OneFile, Query): ...


class ReviewColumn(Arguments):
    name: str
    question: str
    type: Annotated[Literal["text", "number", "date", "boolean", "choice"], BeforeValidator(column_type)] = "text"
    choices: Annotated[list[str], BeforeValidator(lambda value: value or [])] = []


class NewReview(InFolder):
    name: str
    columns: list[ReviewColumn]
    document_ids: Annotated[list[str], BeforeValidator(as_list)] = Field([], max_length=MAX_DOCUMENTS)


class Output(Arguments):
    name: str
    content: str


class Revision(OneFile):
    old_text: str = Field(min_length=1, description="Exact. It must occur once.")
    new_text: str


class RevisionFromAnyChat(Revision):
    link: str = Field("", max_length=500, description="If the file is another chat's.")
