"""Which fonts to prefer. typst skips those that are not installed, and then tries every other."""

import re
from collections.abc import Mapping

import regex

SANS_SERIF = ["Noto Sans", "Arial", "Liberation Sans", "DejaVu Sans"]
# Free fonts that were drawn to replace those of Office come first.
STAND_INS = {
    "Arial": ["Liberation Sans", *SANS_SERIF],
    "Calibri": ["Carlito", *SANS_SERIF],
    "Cambria": ["Caladea"],
    "Courier New": ["Liberation Mono", "DejaVu Sans Mono"],
    "Times New Roman": ["Liberation Serif"],
}
RIGHT_TO_LEFT = ["Noto Naskh Arabic", "Noto Sans Arabic", "Noto Sans Hebrew", "Arial", "DejaVu Sans"]
COLOUR_EMOJI = ["Noto Color Emoji", "Apple Color Emoji", "Segoe UI Emoji"]
EAST_ASIAN = {
    "zh-CN": ["Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei"],
    "ja-JP": ["Noto Sans CJK JP", "Source Han Sans", "Hiragino Sans", "Yu Gothic"],
    "ko-KR": ["Noto Sans CJK KR", "Source Han Sans K", "Apple SD Gothic Neo", "Malgun Gothic"],
}
EAST_ASIAN_LETTER = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
# One emoji can be many characters: a flag, a family, or a digit on a key.
EMOJI = regex.compile(r"(?=[\p{Extended_Pictographic}\p{Emoji_Presentation}]|[0-9#*]\ufe0f?\u20e3)\X")


def east_asian_language(text: str) -> str:
    """Chinese, Japanese and Korean draw the same characters differently, so the language picks their font."""
    return "ja-JP" if re.search("[ぁ-ヺ]", text) else "ko-KR" if re.search("[가-힣]", text) else "zh-CN"


def language_of(text: str) -> str | None:
    """Return zh, ja or ko, if a good part of the text is in that language."""
    return east_asian_language(text)[:2] if len(EAST_ASIAN_LETTER.findall(text)) > len(text) / 10 else None


def with_stand_ins(text: str, stand_ins: Mapping[str, str]) -> str:
    return EMOJI.sub(lambda found: stand_ins.get(found[0], found[0]), text) if stand_ins else text


def for_other_scripts(text: str) -> list[str]:
    """typst's own font comes before the emoji fonts, which would otherwise supply digits and spaces."""
    return [*EAST_ASIAN[east_asian_language(text)], *RIGHT_TO_LEFT, "Libertinus Serif", *COLOUR_EMOJI]
