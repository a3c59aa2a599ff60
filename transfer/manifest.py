"""An export's manifest. Archives are kept for years: a change here raises the version, and must still read the old."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, FailFast, Field, model_validator

from conversations import chosen_sources
from core.api import MAX_OBJECT_CHARS, is_storable
from core.errors import BadInput
from documents.names import clean_name
from documents.paths import clean_folder
from documents.selection import named_folder
from documents.tables import corrections
from documents.text.choices import ENCODINGS

FORMAT = "deerflow-project"
VERSION = 4
MANIFEST = "manifest.json"
DOCUMENTS = "documents"

T = TypeVar("T")


def check_storable(value: T) -> T:
    if not is_storable(value):
        raise ValueError("it holds NUL, a number that is not finite, or too many levels")
    return value


def small(value: T) -> T:
    if len(str(value)) > MAX_OBJECT_CHARS:
        raise ValueError(f"it is longer than {MAX_OBJECT_CHARS} characters")
    return value


def one_line(text: str) -> str:
    if not text.strip() or text.splitlines() != [text]:
        raise ValueError("it must be one line of text")
    return text


def cleaned_by(clean: Callable[[str], str]) -> AfterValidator:
    def check(sent: str) -> str:
        try:
            return clean(sent)
        except BadInput as error:
            raise ValueError(str(error)) from None

    return AfterValidator(check)


def known_encoding(name: str) -> str:
    if name not in ENCODINGS:
        raise ValueError("it is not an encoding that can be chosen")
    return name


def plain_table_name(name: str) -> str:
    if name != name.lower() or any(each != "_" and unicodedata.category(each)[0] not in "LNM" for each in name):
        raise ValueError("a table's name has only small letters, digits and underscores")
    return name


def check_unique(what: str, values: Iterable[Hashable]) -> None:
    for value, times in Counter(values).most_common(1):
        if times > 1:
            raise ValueError(f"the {what} {value} appears {times} times")


Text = Annotated[str, AfterValidator(check_storable)]
Object = Annotated[dict[str, Any], AfterValidator(check_storable)]
Many = Annotated[list[T], FailFast()]
FileName = Annotated[str, cleaned_by(clean_name)]
DocumentId = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
ThreadId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Count = Annotated[int, Field(ge=0, lt=2**53)]
# A missing file's size is only a claim, and the sum of all sizes must still fit the database's integers.
Size = Annotated[int, Field(ge=0, lt=2**40)]
Seq = Annotated[int, Field(ge=0, le=2**30)]
ModelChoice = Annotated[Text, Field(max_length=32)] | None
Kind = Literal["upload", "output"]
# The years that a zip's own dates can hold.
Time = Annotated[AwareDatetime, Field(ge=datetime(1980, 1, 1, tzinfo=UTC), lt=datetime(2108, 1, 1, tzinfo=UTC))]


class Record(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class Content(Record):
    path: Annotated[Text, Field(max_length=2048)]
    size_bytes: Size
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class ReadAs(Record):
    encoding: Annotated[str, AfterValidator(known_encoding)] | None
    as_source: bool


class RowCorrection(Record):
    row: Annotated[int, Field(ge=1, le=2**30)]
    label: Text
    data: bool


class ColumnCorrection(Record):
    type: Literal["text", "number", "date", "duration"] | None = None
    order: Literal["day", "month", "year"] | None = None
    mark: Literal[".", ","] | None = None


class TableCorrection(Record):
    header: Text
    range: Annotated[str, Field(pattern=f"^{corrections.RANGE.pattern}$")] | None = None
    before: Text | None = None
    header_rows: Annotated[int, Field(ge=0, le=corrections.MAX_HEADER_ROWS)] | None = None
    rows: Annotated[Many[RowCorrection], Field(max_length=corrections.MAX_ROWS)] = []
    columns: dict[Text, ColumnCorrection] = {}


class Original(Content):
    name: FileName
    created_at: Time
    # True if the stored file was already lost or damaged, and so is not in the archive.
    missing: bool
    read_as: ReadAs | None = None
    table_names: dict[Text, Annotated[str, Field(min_length=1, max_length=300), AfterValidator(plain_table_name)]] = {}
    table_corrections: dict[Text, TableCorrection] = {}


class Origin(Record):
    kind: Kind
    thread_id: ThreadId | None
    name: FileName | None


class Earlier(Record):
    """A document that messages may cite, and whose place this one has taken."""

    id: DocumentId
    same_content: bool


class Document(Original):
    id: DocumentId
    folder: Annotated[str, cleaned_by(clean_folder)] = ""
    earlier: Many[Earlier] = []
    size_bytes: Annotated[Size, Field(gt=0)]
    updated_at: Time
    summary: Annotated[Text, Field(max_length=1024), AfterValidator(one_line)] | None
    source: Origin


class ConversationFile(Original):
    kind: Kind
    message_seq: Seq | None


class Sources(Record):
    document_ids: Annotated[Many[DocumentId], Field(max_length=chosen_sources.MAX_DOCUMENTS)]
    folders: Annotated[Many[Annotated[str, cleaned_by(named_folder)]], Field(max_length=chosen_sources.MAX_FOLDERS)]

    @model_validator(mode="after")
    def names_something(self) -> Self:
        if not (self.document_ids or self.folders):
            raise ValueError("it names no document and no folder")
        return self


class Conversation(Record):
    id: ThreadId
    title: Annotated[Text, Field(max_length=256)]
    pinned: bool
    archived: bool
    model: ModelChoice = None
    sources: Sources | None = None
    metadata: Annotated[Object, AfterValidator(small)]
    created_at: Time
    updated_at: Time
    summary: Annotated[Text, AfterValidator(small)]
    summary_through: Seq
    line_end: Seq | None = None
    messages: Content
    files: Many[ConversationFile]

    @model_validator(mode="after")
    def names_differ(self) -> Self:
        check_unique("file", (f"{file.kind}s/{file.name}" for file in self.files))
        return self


class ReviewColumn(Record):
    name: Text
    question: Text
    type: Text
    choices: Many[Text]


class Review(Record):
    id: DocumentId
    name: Annotated[Text, Field(max_length=128), AfterValidator(one_line)]
    table_name: Annotated[str, Field(pattern="^review", max_length=100), AfterValidator(plain_table_name)]
    folder: Annotated[str, cleaned_by(clean_folder)] | None
    model: ModelChoice
    status: Literal["stopped", "done"]
    input_tokens: Count
    cached_tokens: Count
    output_tokens: Count
    created_at: Time
    started_at: Time | None
    columns: Many[ReviewColumn]
    rows: Content


class Fact(Record):
    content: Annotated[Text, Field(max_length=300), AfterValidator(one_line)]
    source_thread_id: ThreadId | None
    source_seq: Seq | None = None
    server: Annotated[Text, Field(max_length=500)] = ""
    created_at: Time


class InstructionVersion(Content):
    created_at: Time


class Project(Record):
    name: Annotated[Text, Field(max_length=128, pattern=r"\S")]
    status: Literal["active", "archived"]
    presentation: Annotated[Object, AfterValidator(small)]
    memory_enabled: bool
    chat_search_enabled: bool = True
    model: ModelChoice = None
    word_template: DocumentId | None = None
    created_at: Time
    instructions: Content
    # Oldest first, the one in use included.
    instruction_versions: Many[InstructionVersion] = []


class Header(BaseModel):
    """What every version's manifest has."""

    format: Literal["deerflow-project"]
    version: int = Field(strict=True, ge=1)


class Manifest(Record):
    format: Literal["deerflow-project"]
    version: Literal[1, 2, 3, 4]
    exported_at: Time
    project: Project
    facts: Annotated[Many[Fact], Field(max_length=30)]
    documents: Many[Document]
    conversations: Many[Conversation]
    reviews: Many[Review] = []

    @model_validator(mode="after")
    def entries_differ(self) -> Self:
        earlier = [each.id for document in self.documents for each in document.earlier]
        check_unique("document id", [*(document.id for document in self.documents), *earlier])
        check_unique("document hash", (document.sha256 for document in self.documents))
        check_unique("conversation id", (conversation.id for conversation in self.conversations))
        check_unique("review id", (review.id for review in self.reviews))
        check_unique("review's table", (review.table_name for review in self.reviews))
        if self.project.word_template not in {None, *(document.id for document in self.documents)}:
            raise ValueError("the Word template is not among the documents")
        return self

    def originals(self) -> list[Original]:
        return [*self.documents, *(file for conversation in self.conversations for file in conversation.files)]
