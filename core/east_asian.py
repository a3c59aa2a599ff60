"""Markdown finds the ends of bold text and of bare addresses by spaces, which Chinese and Japanese do not have."""

import re
from collections.abc import Callable

from linkify_it import LinkifyIt
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

Rule = Callable[[StateInline, bool], bool]

LETTERS = r"\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
PUNCTUATION = r"\u3000-\u3004\u3008-\u303f\uff00-\uffef"
EAST_ASIAN = re.compile(f"[{LETTERS}{PUNCTUATION}]")
# No phrase starts with one of these. Before them, asterisks are more likely to mask a name, as in 张**，李**。
ENDS_A_PHRASE = "，。、；）"
ADDRESS = re.compile(
    rf"""(?: [^\s{LETTERS}{PUNCTUATION}“”‘…—]++
           # A part of the address starts in Chinese, as in /wiki/北京.
           | (?: (?<= [/=\#_+-] ) | (?<= _\( ) ) [{LETTERS}] \w*+ (?: \.[{LETTERS}]++ )*+
           # A name ends in Chinese, as in /2026年报.pdf.
           | [{LETTERS}]++ (?= \.[a-z] )
         )*+""",
    re.VERBOSE,
)
MAX_ADDRESS_CHARS = 10_000


def without_need_of_spaces(rule: Rule) -> Rule:
    """CommonMark wants a space outside a mark that has punctuation inside it. Beside East Asian text, waive that.

    Single asterisks and underscores keep the rule, or 单价*（1+税率）*数量 would lose its operators.
    """

    def marks(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
        if state.src.startswith(("**", "~~"), start) and EAST_ASIAN.search(before + after):
            for mark in state.delimiters[known:]:
                mark.open |= not after.isspace() and after not in ENDS_A_PHRASE
                # Models also write **注意： **, with the space inside.
                mark.close |= not before.isspace() or state.src.endswith("： ", 0, start)
        return True

    return marks


class AddressFinder(LinkifyIt):  # type: ignore[misc]
    def test_schema_at(self, text: str, name: str, position: int) -> int:
        """Return the length of the address that goes on at `position`, without the sentence that follows it."""
        found = ADDRESS.match(text, position, position + MAX_ADDRESS_CHARS)
        assert found
        return int(super().test_schema_at(text[: found.end()], name, position))


def read_bold_without_spaces(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", without_need_of_spaces(emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", without_need_of_spaces(strikethrough.tokenize))
