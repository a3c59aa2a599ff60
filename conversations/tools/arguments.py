from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from agent.tools import DISPENSABLE
from core.api import MAX_OFFSET
from documents.search import finding
from documents.text import outline
from documents.text.reading import DEFAULT_LIMIT, MAX_LIMIT


def clamped(low: int, high: int) -> AfterValidator:
    return AfterValidator(lambda value: max(low, min(value, high)))


Offset = Annotated[int, clamped(0, MAX_OFFSET)]


class Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class OneDocument(Arguments):
    document_id: str = Field(description="The document's id or path, from <documents> or a result.")


class OneDocumentToRead(Arguments):
    document_id: str = Field("", description="The document's id, from <documents> or a result.")
    path: Annotated[str, DISPENSABLE] = Field("", description="Or its path, such as docs/api/index.md.")


class InFolder(Arguments):
    folder: str = Field("", description="Only documents in and beneath this folder.")


class OneFile(Arguments):
    name: str = Field(description="The file's name or path.")


class AnyDocuments(InFolder):
    document_id: str | None = Field(None, description="Look only in this document.")


class AnyFiles(Arguments):
    name: str | None = Field(None, description="Look only in this file.")


class Listing(Arguments):
    offset: Offset = Field(0, description="How many entries to skip.")
    limit: Annotated[int, clamped(1, 200), DISPENSABLE] = Field(50, description="How many entries, up to 200.")


class Slice(Arguments):
    page: int | None = Field(None, description="Read this page. The first is 1.")
    line: int | None = Field(None, description="Or start at this line.")
    offset: Offset = Field(0, description="Or start at this character.")
    limit: Annotated[int, clamped(1, MAX_LIMIT)] | None = Field(
        None, description=f"Characters to read, up to {MAX_LIMIT}. Leave it out for the page, or for {DEFAULT_LIMIT}."
    )


class Search(Arguments):
    query: str = Field(min_length=1, description="The whole question, with every name and date in it.")
    limit: Annotated[int, clamped(1, 50), DISPENSABLE] = Field(5, description="How many passages.")


class Find(Arguments):
    text: str = Field(min_length=1, max_length=finding.MAX_TEXT_CHARS, description="The exact text, in any case.")
    offset: Offset = Field(0, description="How many matches to skip.")
    limit: Annotated[int, clamped(1, finding.MAX_LIMIT), DISPENSABLE] = Field(
        20, description="How many matches to list."
    )


class Outline(Arguments):
    contains: str = Field("", description="Only headings with this in their title, such as 5.2.")
    offset: Offset = Field(0, description="How many headings to skip.")
    limit: Annotated[int, clamped(1, outline.MAX_LIMIT), DISPENSABLE] = Field(
        outline.DEFAULT_LIMIT, description="How many."
    )


class Page(Arguments):
    page: int = Field(1, description="The page. The first is 1.")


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
    contains: str = Field("", description="Only tables with this in their name, their file's or a column's.")
    offset: Offset = Field(0, description="How many tables to skip.")


class Query(Arguments):
    sql: str = Field(min_length=1, description="One SELECT in DuckDB's SQL. Put column names in double quotes.")


class Chart(Query):
    kind: Literal["bar", "line", "scatter"] = Field(description="bar, line or scatter.")
    title: str = Field(min_length=1, max_length=90, description="What the chart shows.")


class Output(Arguments):
    name: str = Field(description="A name such as report.docx.")
    content: str = Field(description="Its whole text. Markdown for .docx or .xlsx.")


class Revision(OneFile):
    old_text: str = Field(min_length=1, description="The passage, exactly as you wrote it. It must occur once.")
    new_text: str = Field(description="What takes its place.")
