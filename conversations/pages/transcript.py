"""Groups a range of a thread's journal into the turns that the chat page shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db.models import Q

from agent.reasoning import split_thought
from conversations import citations, promotion, versions
from conversations.models import Event, Run, Thread, ThreadFile
from conversations.pages import sources
from conversations.pages.parts import StepGroup, TextPart, with_steps_grouped
from conversations.pages.steps import Step
from conversations.runs.run_request import can_retry
from conversations.writing.revising import path_asked_for, paths_given
from documents.models import BULKY_FIELDS, SourceKind
from projects.access import Access
from reviews.lookup import reviews_for
from reviews.models import Review


@dataclass
class Turn:
    """A user's message, and every event between it and the next one."""

    events: list[Event]
    parts: list[TextPart | Step] = field(default_factory=list)
    ending: Event | None = None
    uploads: list[tuple[str, ThreadFile | None]] = field(default_factory=list)
    outputs: list[ThreadFile] = field(default_factory=list)
    can_save: bool = False
    reviews: list[Review] = field(default_factory=list)
    citable: sources.Citable = field(default_factory=sources.Citable)
    cited: list[sources.LinkedSource] = field(default_factory=list)
    only_read: list[sources.LinkedSource] = field(default_factory=list)
    live_run_id: str | None = None
    question_versions: versions.Fork | None = None
    answer_versions: versions.Fork | None = None

    @property
    def question(self) -> Event:
        return self.events[0]

    @property
    def last_seq(self) -> int:
        return self.events[-1].seq

    @property
    def messages(self) -> list[Event]:
        return [event for event in self.events if event.category == "message"]

    @property
    def rows(self) -> list[TextPart | Step | StepGroup]:
        return with_steps_grouped(self.parts)

    @property
    def answer(self) -> TextPart | None:
        last = self.parts[-1] if self.parts else None
        return last if isinstance(last, TextPart) else None

    @property
    def text(self) -> str:
        """Return the agent's text, without the asides that collapse with its steps."""
        said = (part for part in self.parts if isinstance(part, TextPart) and not part.is_aside)
        return "\n\n".join(text for part in said if (text := part.text.strip()))

    @property
    def charts(self) -> list[tuple[ThreadFile, str]]:
        """Return each chart's file and title."""
        titles = {
            part.returned["path"]: part.call["args"].get("title", "")
            for part in self.parts
            if isinstance(part, Step) and part.is_chart
        }
        return [(file, titles[file.virtual_path]) for file in self.outputs if file.virtual_path in titles]

    @property
    def paths_saved(self) -> dict[str, str]:
        """Map the path that the agent asked for to the one that each saved result got."""
        saved = (part for part in self.parts if isinstance(part, Step) and part.is_saved_query)
        return {path_asked_for(step.call["args"]): step.returned["path"] for step in saved}

    @property
    def usage(self) -> dict[str, int] | None:
        """Add up the tokens of the answer's model calls. Return None if their server reported none."""
        calls = [usage for event in self.messages if (usage := event.content.get("usage_metadata"))]
        if not calls:
            return None
        return {
            "input": sum(call["input_tokens"] for call in calls),
            "cached": sum(call["input_token_details"]["cache_read"] for call in calls),
            "output": sum(call["output_tokens"] for call in calls),
        }

    @property
    def refs_cited(self) -> list[str]:
        return [ref for part in self.parts if isinstance(part, TextPart) for ref in citations.refs_in(part.text)]

    @property
    def can_retry(self) -> bool:
        return can_retry(self.messages[-1])

    @property
    def was_stopped(self) -> bool:
        return self.ending is not None and self.ending.content.get("status") == Run.Status.INTERRUPTED

    def goes_on_with(self, event: Event) -> bool:
        """Whether the event belongs to this turn. A run's start and end stay current even if its messages do not."""
        if event.category == "message":
            return True
        return event.seq == self.last_seq + 1 if event.follows is None else event.follows == self.messages[-1].seq

    def add(self, event: Event) -> None:
        self.events.append(event)
        if event.ends_run:
            self.ending = event
        elif event.event_type == Event.Type.AI:
            if self.answer and "search_results" in self.answer.event.extras:
                # This answer replaces the search results shown without a model. It never saw them, so cannot cite them.
                self.events.remove(self.answer.event)
                self.parts.pop()
            thought, text = split_thought(event.content["content"], event.extras.get("reasoning_content", ""))
            self.parts += [TextPart(event, thought, text), *map(Step, event.content["tool_calls"])]
        elif event.event_type == Event.Type.TOOL:
            for part in reversed(self.parts):
                if isinstance(part, Step) and part.call["id"] == event.content["tool_call_id"]:
                    part.result = event
                    break


def add_files(thread: Thread, turns: Sequence[Turn]) -> None:
    sent = [turn.question.filenames for turn in turns]
    written = Q(kind=SourceKind.OUTPUT, message_seq__range=(turns[0].question.seq, turns[-1].last_seq))
    attached = Q(kind=SourceKind.UPLOAD, name__in=[name for names in sent for name in names])
    shown = thread.files_in_line().filter(written | attached).defer(*BULKY_FIELDS).order_by("created_at")
    files = list(promotion.marking_saved(shown, thread.reader, thread.project_id))
    uploads = {file.name: file for file in files if file.kind == SourceKind.UPLOAD}
    can_save = promotion.can_save_from(thread)
    for turn, names in zip(turns, sent, strict=True):
        turn.can_save = can_save
        span = range(turn.question.seq, turn.last_seq + 1)
        turn.uploads = [(name, uploads.get(name)) for name in names]
        turn.outputs = [file for file in files if file.kind == SourceKind.OUTPUT and file.message_seq in span]


def add_reviews(thread: Thread, turn: Turn) -> None:
    """A run that died while it waited has no result to name its review, so the run's id finds it."""
    if steps := [part for part in turn.parts if isinstance(part, Step) and part.is_review]:
        named = Q(pk__in=[step.returned.get("review_id") for step in steps])
        of_its_runs = Q(run_id__in={event.run_id for event in turn.events if event.run_id})
        turn.reviews = list(reviews_for(thread.reader, Access.READ).filter(named | of_its_runs).reverse())


def linked_hit(hit: dict[str, Any], files: sources.Files) -> dict[str, Any]:
    place = citations.place_of_stored_hit(hit)
    [source] = sources.linked([place], files)
    return hit | {"name": place.name, "source": source, "url": source.url(place)}


def add_sources(thread: Thread, turns: Sequence[Turn]) -> None:
    read = [citations.places_read(turn.events) for turn in turns]
    unknown = {ref for turn in turns for ref in turn.refs_cited} - citations.by_ref(chain(*read)).keys()
    earlier = sources.earlier_places(thread, unknown, before=turns[0].question.seq)
    hits = [hit for turn in turns for event in turn.events for hit in event.extras.get("search_results", [])]
    everything = chain(earlier, *read, map(citations.place_of_stored_hit, hits))
    links = {review.get_absolute_url() for turn in turns for review in turn.reviews}
    files = sources.files_at(thread, {place.address for place in everything} | links)

    with_text = sources.texts_from_index(chain(earlier, *read), files)
    given = citations.by_ref(with_text.get(place, place) for place in earlier)
    for turn, places in zip(turns, read, strict=True):
        given = given | citations.by_ref(with_text.get(place, place) for place in places)
        cited = [place for ref in turn.refs_cited if ref in given for place in given[ref].all_cited]
        turn.citable = sources.Citable(given, files, paths_given(turn.events) | turn.paths_saved)
        turn.cited = sources.linked(cited, files)
        turn.only_read = sources.linked([place for place in places if place not in cited], files)
        for part in turn.parts:
            if isinstance(part, TextPart) and "search_results" in part.event.extras:
                part.hits = [linked_hit(hit, files) for hit in part.event.extras["search_results"]]


def add_versions(thread: Thread, turns: Sequence[Turn]) -> None:
    def start_of_answer(turn: Turn) -> int | None:
        if len(turn.messages) > 1:
            return turn.messages[1].follows
        # An answer that failed before its first word is no message, but the one that it replaced is still there.
        return turn.question.seq if thread.line_end == turn.question.seq else None

    places = [(turn.question.follows, start_of_answer(turn)) for turn in turns]
    forks = versions.forks_after(thread, {seq for seq in chain(*places) if seq is not None})
    for turn, (before_question, before_answer) in zip(turns, places, strict=True):
        turn.question_versions, turn.answer_versions = forks.get(before_question), forks.get(before_answer)


def turns_between(thread: Thread, first: int, through: int) -> list[Turn]:
    """Return the current line's turns from the question `first` up to the event `through`."""
    turns: list[Turn] = []
    for event in thread.events.filter(is_current=True, seq__range=(first, through)):
        if event.event_type == Event.Type.HUMAN:
            turns.append(Turn([event]))
        elif turns and turns[-1].goes_on_with(event):
            turns[-1].add(event)
    for turn in turns:
        add_reviews(thread, turn)
    if turns:
        add_files(thread, turns)
        add_sources(thread, turns)
        add_versions(thread, turns)
    return turns


def last_turns(thread: Thread, count: int, *, through: int) -> tuple[list[Turn], bool]:
    """Return the last turns up to the event `through`, and whether there are earlier ones."""
    questions = versions.questions(thread).filter(seq__lte=through)
    starts = list(questions.reverse().values_list("seq", flat=True)[: count + 1])
    return turns_between(thread, starts[:count][-1], through) if starts else [], len(starts) > count


def next_turns(thread: Thread, count: int, *, after: int, before: int) -> tuple[list[Turn], bool]:
    """Return the first turns that start between two seqs, and whether there are later ones."""
    questions = versions.questions(thread).filter(seq__gt=after, seq__lt=before)
    starts = list(questions.values_list("seq", flat=True)[: count + 1])
    has_later = len(starts) > count
    return turns_between(thread, starts[0], (starts[-1] if has_later else before) - 1) if starts else [], has_later


def current_turns(thread: Thread, count: int, *, through: int) -> tuple[list[Turn], bool]:
    """Like last_turns, but mark the last turn as live if its run has not ended."""
    turns, has_earlier = last_turns(thread, count, through=through)
    if turns and not turns[-1].events[-1].ends_run:
        turns[-1].live_run_id = turns[-1].events[-1].run_id
    return turns, has_earlier
