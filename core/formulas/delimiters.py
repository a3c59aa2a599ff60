"""Finds the formulas in Markdown. A dollar sign is more often a price or a shell variable, and then stays text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

MAX_CHARS = 5000
CLOSERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)"}
DISPLAYED = ("$$", r"\[")

# Each pattern stops at the next opener of its own kind, which keeps matching linear.
FORMULA = re.compile(
    r"""(?<!\$)\$\$((?:[^$\\`]|\\.)++)\$\$(?!\$)
    | \$((?:[^$\\`\n]|\\.)++)\$
    | \\\[((?:[^\\`]|\\[^][])++)\\\]
    | \\\(((?:[^\\`]|\\[^()])++)\\\)""",
    re.X | re.S,
)
FORMULA_OR_ESCAPE = re.compile(rf"{FORMULA.pattern} | \\.", re.X | re.S)
TEX = re.compile(r"\\[A-Za-z%{]|\^|_\{")
# These suggest prose: Chinese, Japanese or Korean, a quotation mark, or two words side by side.
PROSE = re.compile(r'[\u3000-\ud7af\uff00-\uffef"]|[\w,.;:]\s+[^\W\d_]{2}|[^\W\d_]{2}[,.;:]?\s+\w')
UNFINISHED = re.compile(r"(?<![_^\\])[-+*/=:;&(\[{<>–—~]\Z|\A[)\]}]")
# A formula can be part of a word, as in CO$_2$ and 5$\mu$m.
PART_OF_A_WORD = re.compile(r"\\[A-Za-z]+|[_^](?:\w|\\[A-Za-z]+|\{[^{}]*\})")
ENDING_OF_A_WORD = re.compile(r"(?!th\b|s\b)[A-Za-z0-9{]")
# \[1\] and \[sic\] are not formulas: their backslashes only keep Markdown from seeing a link.
BRACKETED_WORDS = re.compile(r"\d|[^\W_](?:[^\W_]|[ ,.:'’])+")
TABLE_ROW = re.compile(r"^[ >]*\|.*", re.M)
# NUL is safe as a placeholder, because the parser has already replaced every NUL in the text.
HIDDEN_PIPE = "\0"


def opener_of(source: str) -> str:
    return next(opener for opener in CLOSERS if source.startswith(opener))


def is_between_dollars(latex: str, before: str, after: str) -> bool:
    if PART_OF_A_WORD.fullmatch(latex):
        return True
    if (before.isascii() and before.isalnum()) or ENDING_OF_A_WORD.match(after) or UNFINISHED.search(latex.strip()):
        return False
    if latex[0].isspace() != latex[-1].isspace() or (latex.startswith("(") and after.startswith("(")):
        return False
    if TEX.search(latex):
        return True
    if latex[0].isspace() and not re.search(r"[=_<>]|\A [A-Za-z] \Z", latex):
        return False
    return not PROSE.search(latex)


def is_formula(found: re.Match[str]) -> bool:
    opener = opener_of(found[0])
    latex = found[0][len(opener) : -len(opener)]
    if not latex.strip():
        return False
    if opener == "$":
        text, (start, end) = found.string, found.span()
        return is_between_dollars(latex, text[start - 1 : start], text[end : end + 3])
    if opener == "$$":
        return bool(TEX.search(latex)) or "=" in latex or not (PROSE.search(latex) or UNFINISHED.search(latex.strip()))
    return opener == r"\(" or not BRACKETED_WORDS.fullmatch(latex)


def inline_formula(state: StateInline, silent: bool) -> bool:
    found = FORMULA.match(state.src, state.pos, state.posMax)
    if not found or not is_formula(found):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.markup, token.content = opener_of(found[0]), found[0]
    state.pos = found.end()
    return True


def line_at(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def end_of_block(state: StateBlock, first: int, end: int, opener: str) -> int | None:
    """Return the number of the line after a formula that spans several lines, or None if there is no such formula."""
    stands_alone, is_growing = line_at(state, first) == opener, state.env.get("is_growing")
    delimiter = re.compile(rf"(?<!\\){re.escape(opener)}|{re.escape(CLOSERS[opener])}|```")
    has_gap = False
    for number in range(first + 1, end):
        line = line_at(state, number)
        has_gap |= not line
        has_left_its_list = line and state.sCount[number] < state.blkIndent
        if (
            has_left_its_list
            or (has_gap and not stands_alone)
            or state.bMarks[number] > state.bMarks[first] + MAX_CHARS
        ):
            return None
        if found := delimiter.search(line):
            return number + 1 if line[found.start() :] == CLOSERS[opener] else None
    # While an answer streams, the closing delimiter may be yet to come.
    return end if is_growing or (stands_alone and not has_gap) else None


def block_formula(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Parse a block formula first, or Markdown would read a leading minus as a list, and a lone = as a heading."""
    line = line_at(state, first)
    opener = line[:2]
    if opener not in DISPLAYED or CLOSERS[opener] in line[2:] or state.is_code_block(first):
        return False
    paragraph_so_far = max(state.bMarks[state.line], state.bMarks[first] - MAX_CHARS), state.bMarks[first]
    if opener == "$$" and state.src.count("$$", *paragraph_so_far) % 2:
        return False  # It closes a formula that began inside that paragraph.
    after = end_of_block(state, first, end, opener)
    if after is None:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.markup, token.content = opener, state.getLines(first, after, state.sCount[first], False).strip()
        token.map, state.line = [first, after], after
    return True


def hide_pipes(state: StateCore) -> None:
    """Hide the pipes in a table's formulas. Otherwise the one in $P(A|B)$ would end the cell."""

    def in_formula(found: re.Match[str]) -> str:
        may_be_two_cells = re.match(r"\$+(?:\s|\d[^\\^]*$)|.*\s\|\s*\$$", found[0])
        is_one_formula = found.lastindex and not may_be_two_cells and is_formula(found)
        return found[0].replace("|", HIDDEN_PIPE) if is_one_formula else found[0]

    state.src = TABLE_ROW.sub(lambda row: FORMULA_OR_ESCAPE.sub(in_formula, row[0]), state.src)


def show_pipes(state: StateCore) -> None:
    for token in state.tokens:
        token.content = token.content.replace(HIDDEN_PIPE, "|")


def find_formulas(parser: MarkdownIt) -> None:
    """Make each formula a token of the type "formula", whose content is its source with the delimiters."""
    parser.inline.ruler.before("escape", "formula", inline_formula)
    parser.block.ruler.before("table", "formula", block_formula, {"alt": ["paragraph", "blockquote"]})
    parser.core.ruler.before("block", "hide_pipes", hide_pipes)
    parser.core.ruler.after("block", "show_pipes", show_pipes)


def latex_of(source: str) -> str | None:
    """Strip the delimiters. Return None if the formula is not closed."""
    opener = opener_of(source)
    rest = source.removeprefix(opener)
    return rest.removesuffix(CLOSERS[opener]).strip() if rest.endswith(CLOSERS[opener]) else None
