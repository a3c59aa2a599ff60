"""Which fonts to prefer. typst skips those that are not installed, and then tries every other."""

import re

SANS_SERIF = ["Noto Sans", "Arial", "Liberation Sans", "DejaVu Sans"]
RIGHT_TO_LEFT = ["Noto Naskh Arabic", "Noto Sans Arabic", "Noto Sans Hebrew", "Arial", "DejaVu Sans"]
EAST_ASIAN = {
    "zh-CN": ["Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei"],
    "ja-JP": ["Noto Sans CJK JP", "Source Han Sans", "Hiragino Sans", "Yu Gothic"],
    "ko-KR": ["Noto Sans CJK KR", "Source Han Sans K", "Apple SD Gothic Neo", "Malgun Gothic"],
}


def east_asian_language(text: str) -> str:
    """Chinese, Japanese and Korean draw the same characters differently, so the language picks their font."""
    return "ja-JP" if re.search("[ぁ-ヺ]", text) else "ko-KR" if re.search("[가-힣]", text) else "zh-CN"


def for_other_scripts(text: str) -> list[str]:
    return [*EAST_ASIAN[east_asian_language(text)], *RIGHT_TO_LEFT]
