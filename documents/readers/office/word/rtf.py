"""Rewrites RTF token by token, so that what anydoc would drop reaches it as text."""

import re
from dataclasses import dataclass, field, replace

from ... import marks
from ...base import Reading
from ...numerals import MEANINGFUL_BULLETS
from ...results import Cause, Refusal
from ...symbols import as_drawn, is_symbol_font
from ..markdown import Unread, markdown
from ..placeholders import Span, set_apart, verbatim
from . import fields
from .runs import LEAST_SHIFT

TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|"
    rb"(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}~_-])++)|\\.?|[{}]",
    re.DOTALL,
)
CHARACTER = re.compile(rb"\\'[0-9a-fA-F]{2}|\\.|[^\r\n]")
NAMED_CHARACTERS = {"endash", "emdash", "lquote", "rquote", "ldblquote", "rdblquote", "bullet"}
ASIDES = {
    **{f"{kind}{pages}": kind.title() for kind in ("header", "footer") for pages in ("", "l", "r", "f")},
    "annotation": "Comment",
}
# These groups hold data, not visible text.
DATA = {
    *("fonttbl", "panose", "falt", "fname", "stylesheet", "listtable", "info", "bkmkstart", "bkmkend", "sp", "mmath"),
    *("fldinst", "datafield", "formfield", "ffl", "objclass", "objname", "objdata", "pict"),
}
UNSEEN = ("shprslt", "xe", "tc")  # a copy of a shape for older programs, and entries for the index and the contents
LABELS = ("listtext", "pntext")
NUMBERING = ("ls", "pnlvlbody", "pnlvlblt", "pndec")
HEIGHTS = {"super": Span.RAISED, "sub": Span.LOWERED, "nosupersub": None}


@dataclass(frozen=True)
class CharacterState:
    font: int = -1
    height: Span | None = None
    shift: int = 0  # upwards, in half points
    hidden: bool = False
    fallback_length: int = 1  # how many characters follow a Unicode one, for programs that lack it


@dataclass
class Details:
    """What a field, an object, a shape or a label has gathered from the groups inside it."""

    texts: list[str] = field(default_factory=list)
    instruction: str = ""
    choices: list[str] = field(default_factory=list)
    form: dict[str, int] = field(default_factory=dict)
    has_picture: bool = False


@dataclass
class Group:
    start: int  # in the output
    state: CharacterState
    details: Details
    data_kind: str = ""  # the nearest of DATA around it
    name: str = ""


def read(data: bytes) -> Reading:
    return Reading([markdown(Rewriter(data[data.index(b"{") :]).rewritten(), "rtf")])


class Rewriter:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.output: list[bytes] = []
        self.groups = [Group(0, CharacterState(), Details())]
        self.fonts: dict[int, str] = {}
        self.asides: dict[bytes, None] = {}
        self.to_skip = 0
        # Most programs store each list label as they drew it, which beats counting again.
        self.stores_labels = any(f"\\{word}".encode() in data for word in LABELS)

    def rewritten(self) -> bytes:
        position = 0
        while token := TOKEN.search(self.data, position):
            position = token.end()
            if token["text"]:
                self.text(token[0])
            elif token["word"] == b"bin":
                position += max(int(token["number"] or 0), 0)
            elif token["word"]:
                self.word(token["word"].decode(), int(token["number"] or 1), token[0].rstrip() + b" ")
            elif token[0] == b"{":
                self.groups.append(replace(self.groups[-1], start=len(self.output), name=""))
                self.output.append(b"{")
            elif token[0] != b"}":
                self.output.append(token[0])
            elif len(self.groups) > 2:
                self.close(self.groups.pop())
            else:
                return b"".join([*self.output, *self.asides, b"}"])
        raise Refusal(Cause.DAMAGED)  # The file is truncated.

    def word(self, word: str, number: int, raw: bytes) -> None:
        group = self.groups[-1]
        self.to_skip = 0
        if not group.name:
            name_group(group, word)
        if group.data_kind == "formfield":
            group.details.form[word] = number
        group.state = changed(group.state, word, number)
        if word == "u":
            self.characters(chr(number % 0x10000), b"{\\uc0%s}" % raw)
            self.to_skip = group.state.fallback_length
        elif word in NAMED_CHARACTERS:
            self.characters("•" if word == "bullet" else "–", raw)
        elif word == "deleted":
            self.output.append(b"\\strike%d " % bool(number))
        elif word == "shptxt":
            self.output.append(raw + b"{ }")  # The space keeps it apart from the word before.
        elif not (self.stores_labels and word in (*LABELS, *NUMBERING)):
            self.output.append(raw)

    def text(self, raw: bytes) -> None:
        while self.to_skip and (fallback := CHARACTER.search(raw)):
            raw, self.to_skip = raw[fallback.end() :], self.to_skip - 1
        if self.groups[-1].data_kind not in ("pict", "objdata") and raw.strip(b"\r\n"):
            self.characters(as_cp1252(raw), raw)

    def characters(self, text: str, raw: bytes) -> None:
        """`text` is exact only for ASCII and for symbol fonts, as code pages are left to anydoc."""
        group = self.groups[-1]
        match group.data_kind:
            case "fonttbl":
                self.fonts.setdefault(group.state.font, text.partition(";")[0].strip())
            case "fldinst" | "objclass":
                group.details.instruction += text
            case "ffl":
                group.details.choices[-1] += text
            case "":
                if is_symbol_font(font := self.fonts.get(group.state.font, "")):
                    raw = encoded(text := as_drawn(text, font))
                group.details.texts.append(text)
                raw = marked(raw, group.state)
        self.output.append(raw)

    def close(self, group: Group) -> None:
        self.to_skip = 0
        self.output.append(b"}")
        around = self.groups[-1].details
        if group.name == "pict":
            around.has_picture = True
        if group.name in ASIDES:
            content = re.sub(rb"^\{(?:\\\*)?\s*\\[a-z]+", b"{", b"".join(self.output[group.start :]))
            self.asides[rb"\par\pard\plain [%s]\par%s" % (ASIDES[group.name].encode(), content)] = None
        if (new_text := replacement(group)) is not None:
            self.output[group.start :] = [encoded(new_text)]
        if group.name == "shp" and group.details.has_picture:
            self.output.append(encoded(set_apart(Unread.PICTURE.remark())))
        if group.name == "field":
            around.texts += group.details.texts[:1] or [new_text or ""]


def name_group(group: Group, word: str) -> None:
    group.name = word
    if word in DATA:
        group.data_kind = word
    if word in ("field", "object", "shp", "shprslt", *LABELS):
        group.details = Details()
    if word == "ffl":
        group.details.choices.append("")


def changed(state: CharacterState, word: str, number: int) -> CharacterState:
    match word:
        case "super" | "sub" | "nosupersub":
            return replace(state, height=HEIGHTS[word] if number else None)
        case "up" | "dn":
            return replace(state, shift=number if word == "up" else -number)
        case "plain":
            return CharacterState(fallback_length=state.fallback_length)
        case "f":
            return replace(state, font=number)
        case "v":
            return replace(state, hidden=bool(number))
        case "uc":
            return replace(state, fallback_length=max(number, 0))
    return state


def replacement(group: Group) -> str | None:
    """Return the text that replaces the whole group, or None to keep the group."""
    if group.name in ASIDES or group.name in UNSEEN:
        return ""
    if group.name == "pict":
        return set_apart(Unread.PICTURE.remark())
    if group.name not in ("field", "object", *LABELS):
        return None
    details = group.details
    shown = "".join(details.texts).strip()
    if group.name in LABELS:
        is_plain_bullet = len(shown) == 1 and shown not in MEANINGFUL_BULLETS and (shown == "o" or not shown.isalnum())
        return f"{verbatim('-')} " if is_plain_bullet else None
    if shown:
        return None
    if group.name == "object":
        return set_apart(Unread.OBJECT.remark(details.instruction))
    return form_answer(details) or fields.result_of(details.instruction) or None


def form_answer(details: Details) -> str:
    chosen = details.form.get("ffres", fields.UNANSWERED)
    if chosen == fields.UNANSWERED:
        chosen = details.form.get("ffdefres", 0)
    if "FORMCHECKBOX" in details.instruction:
        return marks.box(bool(chosen))
    return details.choices[chosen] if 0 <= chosen < len(details.choices) else ""


def marked(raw: bytes, state: CharacterState) -> bytes:
    shifted = None if abs(state.shift) < LEAST_SHIFT else Span.RAISED if state.shift > 0 else Span.LOWERED
    for span in filter(None, (state.height or shifted, Span.HIDDEN if state.hidden else None)):
        opening, closing = map(encoded, span.value)
        raw = opening + raw + closing
    return raw


def encoded(text: str) -> bytes:
    units = memoryview(text.encode("utf-16", "surrogatepass")[2:]).cast("h")
    return b"{\\uc0%s}" % b"".join(b"\\u%d " % unit for unit in units)


def as_cp1252(raw: bytes) -> str:
    """Undo the escapes, and decode as Windows-1252."""
    if b"\\" in raw:
        raw = bytes(int(each[2:], 16) if len(each) == 4 else each[-1] for each in CHARACTER.findall(raw))
    return raw.translate(None, b"\r\n").decode("cp1252", "replace")
