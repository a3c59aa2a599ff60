"""Where the formulas in Markdown are. A dollar sign is more often a price or a shell variable, and then it stays."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

MAX_CHARS = 5000
CLOSERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)"}
DISPLAYED = ("$$", r"\[")

# None reads past the next opener of its own kind, so many unclosed ones cost no more than one.
FORMULA = re.compile(
    r"""(?<!\$)\$\$((?:[^$\\`]|\\.)++)\$\$(?!\$)
    | \$((?:[^$\\`\n]|\\.)++)\$
    | \\\[((?:[^\\`]|\\[^][])++)\\\]
    | \\\(((?:[^\\`]|\\[^()])++)\\\)""",
    re.X | re.S,
)
FORMULA_OR_ESCAPE = re.compile(rf"{FORMULA.pattern} | \\.", re.X | re.S)
TEX = re.compile(r"\\[A-Za-z%{]|\^|_\{")
# Chinese, Japanese or Korean, a quotation mark, or a word that stands beside another.
PROSE = re.compile(r'[\u3000-\ud7af\uff00-\uffef"]|[\w,.;:]\s+[^\W\d_]{2}|[^\W\d_]{2}[,.;:]?\s+\w')
UNFINISHED = re.compile(r"(?<![_^\\])[-+*/=:;&(\[{<>–—~]\Z|\A[)\]}]")
# As in CO$_2$ and 5$\mu$m.
PART_OF_A_WORD = re.compile(r"\\[A-Za-z]+|[_^](?:\w|\\[A-Za-z]+|\{[^{}]*\})")
ENDING_OF_A_WORD = re.compile(r"(?!th\b|s\b)[A-Za-z0-9{]")
# As in \[1\] or \[sic\], where the backslashes only keep Markdown from seeing a link.
BRACKETED_WORDS = re.compile(r"\d|[^\W_](?:[^\W_]|[ ,.:'’])+")
TABLE_ROW = re.compile(r"^[ >]*\|.*", re.M)
# The parser has replaced every NUL by the time that this is used.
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


def in_a_line(state: StateInline, silent: bool) -> bool:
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
    """The line after a formula that starts a line and ends a later one."""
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
    # Its end may still be on its way.
    return end if is_growing or (stands_alone and not has_gap) else None


def on_lines_of_its_own(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Taken before Markdown can see a list in a line that starts with a minus, or a heading above an equals sign."""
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
    """Otherwise the bar in $P(A|B)$ would end a table's cell."""

    def in_formula(found: re.Match[str]) -> str:
        may_be_two_cells = re.match(r"\$+(?:\s|\d[^\\^]*$)|.*\s\|\s*\$$", found[0])
        is_one_formula = found.lastindex and not may_be_two_cells and is_formula(found)
        return found[0].replace("|", HIDDEN_PIPE) if is_one_formula else found[0]

    state.src = TABLE_ROW.sub(lambda row: FORMULA_OR_ESCAPE.sub(in_formula, row[0]), state.src)


def show_pipes(state: StateCore) -> None:
    for token in state.tokens:
        token.content = token.content.replace(HIDDEN_PIPE, "|")


def find_formulas(parser: MarkdownIt) -> None:
    """Each becomes a token of the type "formula", whose content is its source with the delimiters."""
    parser.inline.ruler.before("escape", "formula", in_a_line)
    parser.block.ruler.before("table", "formula", on_lines_of_its_own, {"alt": ["paragraph", "blockquote"]})
    parser.core.ruler.before("block", "hide_pipes", hide_pipes)
    parser.core.ruler.after("block", "show_pipes", show_pipes)


def latex_of(source: str) -> str | None:
    """None if the formula has no end."""
    opener = opener_of(source)
    rest = source.removeprefix(opener)
    return rest.removesuffix(CLOSERS[opener]).strip() if rest.endswith(CLOSERS[opener]) else None
