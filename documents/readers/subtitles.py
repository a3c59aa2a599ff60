"""Subtitles and transcripts in WebVTT or SubRip, as speakers' turns that each start with their time."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

from . import plain
from .base import InputFile, Reading

# A turn is broken at the end of a sentence after the first of these, and at any cue after the second.
LONG_TURN_SECONDS, LONGEST_TURN_SECONDS = 30, 45
ROLLING_LINES = 4
TIMING = re.compile(
    r"^[ \t]*+(?:(\d{1,3}):)?(\d{1,3}):(\d\d?)(?:[.,:]\d{1,9})?[ \t]*+--?>[ \t]*+\d{1,3}:\d.*",
    re.M,
)
NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?[ \t]([^<>]{1,200})>")
TAG = re.compile(
    r"(?i)<rt>[^<>]*+|</?(?:[bciuv]|lang|ruby|rt|font|span)\b[^<>]{0,200}>|<[\d:.]{5,15}>|\{\\[^{}]{0,200}\}"
)
NEW_SPEAKER = re.compile(r"^(?:>>+|[-–](?![\d-])) ?")
NAME = re.compile(r"\[?([^\W\d_][^:：?!\[\]]{0,59})\]?(?:: |:$|：)")
SENTENCE_ENDS = (".", "?", "!", "。", "？", "！")


class Cue(NamedTuple):
    second: int
    lines: list[str]


class Speech(NamedTuple):
    second: int
    speaker: str
    words: str
    is_new_speaker: bool = False


def read(source: InputFile) -> Reading:
    text, guessed = plain.decode(source.data, source.encoding)
    cues = list(cues_in(text))
    if not cues:
        return Reading([text], encoding=guessed)
    return Reading(list(map(paragraph, turns(list(speech_in(without_repeats(cues)))))), encoding=guessed)


def cues_in(text: str) -> Iterator[Cue]:
    is_vtt = text.lstrip().startswith("WEBVTT")
    timings = list(TIMING.finditer(text))
    for timing, following in zip_longest(timings, timings[1:]):
        body = text[timing.end() : following.start() if following else None]
        own, *others = (without_identifier(body) if following else body).split("\n\n")
        # A blank line should end a cue, but words that follow one are not thrown away.
        blocks = [own, *(block for block in others if not (is_vtt and NOT_A_CUE.match(block.lstrip())))]
        lines = re.split(r"\n|\\N|<br ?/?>|(?=<v[ .])", "\n".join(blocks))
        hours, minutes, seconds = (int(part or 0) for part in timing.groups())
        yield Cue(3600 * hours + 60 * minutes + seconds, [line for line in map(cleaned, lines) if line])


def without_identifier(body: str) -> str:
    """The line just above a cue's times is its number or its name."""
    lines = body.split("\n")[1:-1]
    has_identifier = len(lines) > 1 and (not lines[-2].strip() or lines[-1].strip().isdecimal())
    return "\n".join(lines[:-1] if has_identifier else lines)


def cleaned(line: str) -> str:
    """Drop the tags. A voice tag becomes a name and a tab, which no other part of the line then holds."""
    voice = VOICE.match(line)
    words = " ".join(html.unescape(TAG.sub("", line)).split())
    return f"{' '.join(html.unescape(voice[1]).split())}\t{words}" if voice else words


def new_lines(cue: Cue, before: Cue) -> list[str]:
    for count in range(min(len(cue.lines), len(before.lines), ROLLING_LINES), 0, -1):
        *whole, last = before.lines[-count:]
        if cue.lines[: count - 1] == whole and f"{cue.lines[count - 1]} ".startswith(f"{last} "):
            return list(filter(None, [cue.lines[count - 1][len(last) + 1 :], *cue.lines[count:]]))
    return cue.lines


def without_repeats(cues: list[Cue]) -> list[Cue]:
    """Rolling captions show each line again above the next. In any other file, a repeat was really said twice."""
    spoken = [cue for cue in cues if cue.lines]
    fresh = [Cue(cue.second, new_lines(cue, before)) for before, cue in pairwise([Cue(0, []), *spoken])]
    carried_on = sum(len(new.lines) > 0 and new.lines != cue.lines for new, cue in zip(fresh, spoken, strict=True))
    return [cue for cue in fresh if cue.lines] if 4 * carried_on >= len(spoken) else spoken


def named(line: str) -> tuple[str, str]:
    """Split a line into what may be a speaker's name, and the rest."""
    found = NAME.match(line)
    return (found[1].strip(), line[found.end() :].strip()) if found else ("", line)


def speech_in(cues: list[Cue]) -> Iterator[Speech]:
    names = Counter(filter(None, (named(NEW_SPEAKER.sub("", line))[0] for cue in cues for line in cue.lines)))
    has_speakers = any(count > 1 and name == name.title() for name, count in names.items())
    named_cues = sum(bool(named(NEW_SPEAKER.sub("", cue.lines[0]))[0]) for cue in cues)
    voices = sum("\t" in cue.lines[0] for cue in cues)
    # A meeting's transcript names the speaker of each cue. Elsewhere, what precedes a colon is seldom a name.
    has_prefixes = not voices and 2 * named_cues > len(cues)
    may_have_changed = False
    for cue in cues:
        speaker = ""
        for index, line in enumerate(cue.lines):
            voice, tab, words = line.rpartition("\t")
            said = NEW_SPEAKER.sub("", words) if not voices else words
            name, rest = named(said)
            is_name = (has_prefixes and not index) or (
                not voices and (name.isupper() or (has_speakers and name == name.title()))
            )
            is_new = not index and (has_prefixes or 2 * voices > len(cues))
            if tab:
                speaker = voice
            elif name and is_name:
                speaker, words = name, rest
            elif said != words:
                speaker, words, is_new = "", said, True
            # What we did not take for a name may be one, so the next name is written even if it repeats.
            is_named = bool(tab or (name and is_name))
            yield Speech(cue.second, speaker, words, (is_new and not speaker) or (is_named and may_have_changed))
            may_have_changed = not is_named and (may_have_changed or bool(name))


def turns(speeches: list[Speech]) -> Iterator[list[Speech]]:
    turn: list[Speech] = []
    for speech in speeches:
        if turn and ends_before(turn, speech):
            yield turn
            turn = []
        turn.append(speech)
    yield turn


def ends_before(turn: list[Speech], speech: Speech) -> bool:
    if speech.is_new_speaker or speech.speaker not in ("", turn[0].speaker):
        return True
    longest = LONG_TURN_SECONDS if turn[-1].words.endswith(SENTENCE_ENDS) else LONGEST_TURN_SECONDS
    return not 0 <= speech.second - turn[0].second < longest


def paragraph(turn: list[Speech]) -> str:
    words = " ".join(speech.words for speech in turn if speech.words)
    if not words:
        return ""
    minutes, seconds = divmod(turn[0].second, 60)
    time = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes:02}:{seconds:02}"
    return f"[{time}] {turn[0].speaker}: {words}" if turn[0].speaker else f"[{time}] {words}"
