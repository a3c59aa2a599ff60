"""Rewrites LaTeX as models write it into the dialect that latex2mathml reads."""

import re
from itertools import accumulate

# A few lines of macros can expand to gigabytes, and so can \sideset, which doubles its argument.
MULTIPLYING = re.compile(r"\\(?:def|newcommand|newenvironment|sideset)(?![A-Za-z])")
ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([A-Za-z]+\*?)\}(?:(?<=at\})\{\d+\}|(?<=at\*\})\{\d+\})?")
KNOWN_AS = {
    **dict.fromkeys(["align", "aligned", "alignat", "alignedat", "eqnarray", "flalign", "split"], "align*"),
    **dict.fromkeys(["equation", "displaymath", "gather", "gathered", "multline"], "split"),
    "dcases": "cases",
}
MATRICES = {"array", "cases", "matrix", "smallmatrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix"}
# latex2mathml draws \not as a separate slash, which Word drops, so these negations get their own commands.
NEGATIONS = {"=": r"\neq ", "<": r"\nless ", ">": r"\ngtr "}
NEGATED = re.compile(r"\\not ?([=<>])")
# latex2mathml sets an equation's \tag as close as a factor, so it gets a space before it.
TAG = re.compile(r"(?<!\\)\\tag\b")
# An escaped backslash is matched too, so that what follows it is not taken for a command.
REWRITTEN = re.compile(
    r"""(?P<row_end>\\\\)(?:\[-?[\d.]+[a-z]{2}\])?
    | \\label\{[^{}]*\}
    | (?P<percent>(?<=\d)%)
    | (?P<text>\\(?:text[a-z]{0,2}|mbox)\s*\{)(?P<words>(?:[^{}\\]|\\.)*+)\}""",
    re.X,
)


class BadLatex(Exception):
    pass


def as_words(text: str) -> str:
    """The library copies text as it is, escapes and all, and decodes character references in it."""
    text = re.sub(r"\\[ ,;]|~", " ", text)
    return re.sub(r"\\([%$&#_{}])|([%&])", lambda found: f"&#x{ord(found[1] or found[2]):X};", text)


def rewritten(found: re.Match[str]) -> str:
    if found["text"]:
        # The pieces at odd indexes are formulas inside the text.
        pieces = re.split(r"(?<!\\)\$([^$]+)\$", found["words"])
        parts = (piece if at % 2 else f"{found['text']}{as_words(piece)}}}" for at, piece in enumerate(pieces) if piece)
        return f"{{{' '.join(parts)}}}"
    return r"\%" if found["percent"] else found["row_end"] or ""


def environment(found: re.Match[str]) -> str:
    name = found[2].removesuffix("*")
    if name not in KNOWN_AS and name not in MATRICES:
        raise BadLatex
    name = KNOWN_AS.get(name, name)
    if found[1] == "end":
        return rf"\end{{{name}}}}}"
    # Without the empty group, a first cell such as [0, 1] would be read as the columns' alignment.
    return rf"{{\begin{{{name}}}" + ("" if name == "array" or found[2].endswith("matrix*") else "{}")


def preprocess(latex: str) -> str:
    if MULTIPLYING.search(latex):
        raise BadLatex
    latex = TAG.sub(r"\\qquad\g<0>", NEGATED.sub(lambda found: NEGATIONS[found[1]], latex))
    latex = ENVIRONMENT.sub(environment, REWRITTEN.sub(rewritten, latex))
    marks = re.findall(r"\\.|[{}]", latex, re.S)
    depths = list(accumulate((mark == "{") - (mark == "}") for mark in marks))
    if depths and (min(depths) < 0 or depths[-1]):
        raise BadLatex
    has_lines = any(mark == r"\\" and not depth for mark, depth in zip(marks, depths, strict=True))
    return rf"\begin{{split}}{{}}{latex}\end{{split}}" if has_lines else latex
