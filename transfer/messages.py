"""Validates an exported conversation's messages strictly, because pages and models later trust them."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from transfer.manifest import Count, DocumentId, FileName, Many, Object, Record, Seq, Text, Time

MessageId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,128}$")]


def check_names_a_file(place: "Passage | FoundHit | Holder | Queried") -> None:
    if not (place.path or place.document_id):
        raise ValueError("a passage needs a document_id or a path")


class Hit(Record):
    document_id: DocumentId
    name: Text
    page: Count | None
    offset: Count
    text: Text


class Attachment(Record):
    filename: FileName
    size: Count
    path: Annotated[Text, Field(pattern=r"^/mnt/user-data/uploads/")]


class HumanExtras(Record):
    files: Many[Attachment] = []


class Human(Record):
    type: Literal["human"]
    id: MessageId
    content: Text
    additional_kwargs: HumanExtras


class Call(Record):
    type: Literal["tool_call"]
    id: Annotated[Text, Field(min_length=1)]
    name: Text
    args: Object


class Passage(Record):
    """A place that the model was shown."""

    ref: Text
    document_id: DocumentId | None = None
    path: Text | None = None
    name: Text
    page: Count | None
    offset: Count
    length: Count

    @model_validator(mode="after")
    def names_its_file(self) -> Self:
        check_names_a_file(self)
        return self


class AnswerExtras(Record):
    reasoning_content: Text = ""
    partial: bool = False
    ran_out_of: Literal["rounds", "time", "context"] | None = None
    is_working_note: bool = False
    search_results: Many[Hit] = []
    passages: Many[Passage] = []


class Ending(Record):
    finish_reason: Text | None
    model_name: Text = ""


class InputDetails(Record):
    cache_read: Count


class Usage(Record):
    input_tokens: Count
    output_tokens: Count
    total_tokens: Count
    input_token_details: InputDetails


class Answer(Record):
    type: Literal["ai"]
    id: MessageId
    content: Text
    additional_kwargs: AnswerExtras
    response_metadata: Ending
    tool_calls: Many[Call]
    usage_metadata: Usage | None = None

    @model_validator(mode="after")
    def calls_can_be_answered(self) -> Self:
        if len({call.id for call in self.tool_calls}) < len(self.tool_calls):
            raise ValueError("two tool calls share an id")
        if self.tool_calls and self.additional_kwargs.model_fields_set & {"partial", "search_results"}:
            raise ValueError("only a model's whole answer can call tools")
        return self


class Result(BaseModel):
    """A tool's JSON. It is stored as text, so only the fields that are read back from it are checked."""

    model_config = ConfigDict(strict=True, defer_build=True)


class Failure(Result):
    error: Text


class Citable(Result):
    ref: Text | None = None
    path: Text | None = None
    document_id: DocumentId | None = None
    name: Text
    offset: Count
    line: Count | None = None


class FoundHit(Citable):
    page: Count | None
    length: Count = 0
    text: Text

    @model_validator(mode="after")
    def names_its_file(self) -> Self:
        check_names_a_file(self)
        return self


class Found(Result):
    results: Many[FoundHit]


class Match(Result):
    ref: Text
    page: Count | None = None
    line: Count | None = None
    offset: Count
    length: Count = 0
    text: Text


class Holder(Result):
    document_id: DocumentId | None = None
    path: Text | None = None
    name: Text | None = None
    matches: Many[Match] = []

    @model_validator(mode="after")
    def names_its_file(self) -> Self:
        check_names_a_file(self)
        if self.name is None and not (self.document_id and self.path):
            raise ValueError("a file needs a name, unless it is a document with a path")
        return self


class Matches(Result):
    """Each of the `documents` holds its matches. Earlier releases stored them in one list."""

    length: Count = 0
    documents: Many[Holder] = []
    matches: Many[FoundHit] = []

    @model_validator(mode="after")
    def has_either_form(self) -> Self:
        if not ("matches" in self.model_fields_set or {"length", "documents"} <= self.model_fields_set):
            raise ValueError("it needs matches, or length and documents")
        return self


class Listed(Result):
    total: Count


class PassageRefs(Result):
    page: Count | None = None
    first_words_by_ref: dict[Text, str]


class Read(Citable):
    content: str
    passages: Many[PassageRefs] = []
    returned_chars: Count
    total_chars: Count
    pages: tuple[Count, Count] = (0, 0)


class Queried(Result):
    table: Text
    document_id: DocumentId | None = None
    path: Text | None = None
    name: Text
    sheet: Text | None
    pages: tuple[Count, Count] = (1, 1)

    @model_validator(mode="after")
    def names_its_file(self) -> Self:
        check_names_a_file(self)
        return self


class LeftOut(Result):
    column: Text
    cells: Count


class Query(Result):
    ref: Text
    sql: Text
    tables: Many[Queried]
    columns: list[str]
    rows: list[list[Any]]
    notes: list[str] = []
    left_out: Many[LeftOut] = []


class Chart(Query):
    name: Text
    path: Text


class ReviewedPlace(Result):
    ref: Text
    page: Count | None
    offset: Count
    length: Count


class ValueAlone(Result):
    ref: None = None


class ReviewedRow(Result):
    document_id: DocumentId
    name: Text
    cells: dict[str, ReviewedPlace | ValueAlone | Text]


class Reviewed(Result):
    review_id: DocumentId
    name: Text
    rows: Many[ReviewedRow]


class ComparedDocument(Result):
    document_id: DocumentId
    path: Text | None = None
    name: Text


class ComparedExcerpt(Result):
    ref: Text
    page: Count | None = None
    offset: Count
    text: str


class ComparedChange(Result):
    old: ComparedExcerpt
    new: ComparedExcerpt


class Compared(Result):
    old: ComparedDocument
    new: ComparedDocument
    changes: Many[ComparedChange]


class Viewed(Passage):
    warning: Text = ""


class NotInSources(Result):
    quotations: Many[Text]
    figures: Many[Text]


class Written(Result):
    not_in_sources: NotInSources | None = None
    name: Text
    path: Annotated[Text, Field(pattern=r"^/mnt/user-data/outputs/")]
    size_bytes: Count


class Revised(Written):
    earlier_version: Text = ""
    copy_of: Text = ""


class SavedQuery(Query, Written):
    row_count: Count


class Recalled(Result):
    ref: Text
    link: Text = ""
    file: Text = ""
    date: Text
    offset: Count
    text: str


class EarlierChat(Result):
    title: Text
    link: Annotated[Text, Field(pattern=r"^/workspace/chats/[A-Za-z0-9_-]{1,64}$")]
    passages: Many[Recalled]


class EarlierChats(Result):
    chats: Many[EarlierChat]


RESULTS: dict[str, type[BaseModel]] = {
    "list_project_documents": Listed,
    "list_conversation_files": Listed,
    "read_project_document": Read,
    "read_conversation_file": Read,
    "search_project_documents": Found,
    "search_conversation_files": Found,
    "find_in_project_documents": Matches,
    "find_in_conversation_files": Matches,
    "search_project_chats": EarlierChats,
    "read_project_chat": EarlierChat,
    "compare_documents": Compared,
    "review_documents": Reviewed,
    "query_tables": Query,
    "draw_chart": Chart,
    "save_query": SavedQuery,
    "view_page": Viewed,
    "view_conversation_file": Viewed,
    "write_output_file": Written,
    "revise_output_file": Revised,
}


class ToolResult(Record):
    type: Literal["tool"]
    id: MessageId
    name: Text
    tool_call_id: Text
    status: Literal["success", "error"]
    content: Text

    @model_validator(mode="after")
    def content_has_the_tools_shape(self) -> Self:
        shape = Failure if self.status == "error" else RESULTS.get(self.name, Result)
        shape.model_validate_json(self.content)
        return self


class Line(Record):
    seq: Seq
    created_at: Time
    follows: Seq | None = None
    message: Annotated[Human | Answer | ToolResult, Field(discriminator="type")]


class Order:
    """Follows a conversation line by line. Providers refuse a history whose calls and results do not pair up."""

    def __init__(self, summary_through: int, line_end: int | None) -> None:
        self.summary_through, self.line_end, self.seq = summary_through, line_end, 0
        # The seq that each message follows.
        self.before: dict[int, int] = {}
        # The messages after which no call is open, so that a line can fork or end there.
        self.fork_points = {0}
        self.forks = {line_end} - {None}
        self.ids: set[str] = set()
        self.open_calls: dict[str, Call] = {}

    def follow(self, line: Line) -> None:
        message = line.message
        if line.seq <= self.seq or message.id in self.ids:
            raise ValueError("its seq does not rise, or its id is taken")
        before = self.seq if line.follows is None else line.follows
        if line.follows is not None:
            if isinstance(message, ToolResult) or line.follows not in self.fork_points:
                raise ValueError("it follows no earlier message, or parts a tool call from its result")
            self.forks.add(line.follows)
        if not (before or isinstance(message, Human)):
            raise ValueError("a conversation starts with the user's message")
        if isinstance(message, ToolResult):
            self.close_call(message)
            if self.seq <= self.summary_through < line.seq:
                raise ValueError("summary_through parts a tool call from its result")
        else:
            self.check_no_open_calls()
            self.open_calls = {call.id: call for call in message.tool_calls} if isinstance(message, Answer) else {}
        self.seq = line.seq
        self.ids.add(message.id)
        self.before[line.seq] = before
        if not self.open_calls:
            self.fork_points.add(line.seq)

    def close_call(self, result: ToolResult) -> None:
        call = self.open_calls.pop(result.tool_call_id, None)
        if call is None or call.name != result.name:
            raise ValueError("this tool result answers no call")
        # Results stored by the first release name their document only in the call.
        is_read = call.name == "read_project_document" and result.status == "success"
        if is_read and not json.loads(result.content).get("document_id"):
            DOCUMENT_ID.validate_python(call.args.get("document_id"))

    def check_no_open_calls(self) -> None:
        if self.open_calls:
            raise ValueError("a tool call has no result")

    def finish(self) -> set[int]:
        """Check the conversation as a whole, and return the seqs of its current line."""
        self.check_no_open_calls()
        if self.summary_through > self.seq:
            raise ValueError("summary_through lies past the last message")
        if self.line_end == 0 or (self.line_end or 0) not in self.fork_points:
            raise ValueError("line_end is no message at which a line can end")
        current, seq = set(), self.line_end or self.seq
        while seq:
            current.add(seq)
            seq = self.before[seq]
        last_summarized = max((seq for seq in self.before if seq <= self.summary_through), default=0)
        if last_summarized and last_summarized not in current:
            raise ValueError("summary_through lies outside the current line")
        return current


DOCUMENT_ID: TypeAdapter[Any] = TypeAdapter(DocumentId)
