"""The text that a page's own CSS puts before or after an element, such as a minus or a currency sign.

css_inline skips the rules of ::before and ::after. We rewrite each as a custom property of the element itself, so
that css_inline still decides which rule wins.
"""

import re
import sys

from bs4 import Tag

# The bounds keep matching linear where quotes are left open.
STRING = r"""\"(?:[^"\\\n]|\\.){0,300}+"?|'(?:[^'\\\n]|\\.){0,300}+'?"""
COMMENT = re.compile(rf"({STRING})|/\*(?s:.*?)(?:\*/|\Z)")
RULE = re.compile(rf"(?<![^{{}};])([^{{}};]++)\{{((?:{STRING}|[^{{}}\"']++){{0,40}}+)\}}")
PSEUDO_ELEMENT = re.compile(r"(?is)(.*?)::?(before|after)")
DECLARATION = re.compile(rf"(?<![\w-])([\w-]++)\s*+:((?:{STRING}|[^;\"'])*+)")
# A slash starts the text for screen readers.
PART = re.compile(rf"({STRING})|attr\(\s*+([\w-]++)\s*+\)|url\([^()]*+\)|(/)")
ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))")
ICON = re.compile("[\0-\x08\ud800-\uf8ff\ufdd0-\ufdef]")
HIDING = {("display", "none"), ("visibility", "hidden"), ("opacity", "0")}
LONGEST_CONTENT = 200


def as_properties(sheet: str) -> str:
    if not re.search("(?i):(?:before|after)", sheet):
        return sheet
    return RULE.sub(with_properties, COMMENT.sub(lambda found: found[1] or "", sheet))


def with_properties(rule: re.Match[str]) -> str:
    added = []
    for selector in rule[1].split(","):
        if found := PSEUDO_ELEMENT.fullmatch(selector.strip()):
            owner = found[1] + "*" if found[1][-1:] in " >+~" else found[1]
            added.append(f"{owner}{{{properties(found[2].lower(), rule[2])}}}")
    return rule[0] + "".join(added)


def properties(side: str, declarations: str) -> str:
    """The content goes as hexadecimal, since a style attribute is later split at semicolons and put in lower case."""
    written = []
    for name, value in DECLARATION.findall(declarations[: 10 * LONGEST_CONTENT]):
        rank = " !important" if "!important" in value else ""
        if name.lower() == "content":
            written.append(f"--{side}:x{value[:LONGEST_CONTENT].encode(errors='replace').hex()}{rank}")
        elif name.lower() in dict(HIDING):
            written.append(f"--{side}-{name}:{value}")
    return ";".join(written)


def text_at(side: str, tag: Tag, style: dict[str, str]) -> str:
    content = style.get(f"--{side}", "")
    if not re.fullmatch("x(?:[0-9a-f]{2})+", content) or any(
        style.get(f"--{side}-{name}") == value for name, value in HIDING
    ):
        return ""
    text = ""
    for string, attribute, slash in PART.findall(bytes.fromhex(content[1:]).decode(errors="replace")):
        if slash:
            break
        text += ESCAPE.sub(unescaped, string[1:-1]) or str(tag.get(attribute.lower(), ""))[:LONGEST_CONTENT]
    return ICON.sub("", text)


def unescaped(escape: re.Match[str]) -> str:
    return escape[2] or chr(min(int(escape[1], 16), sys.maxunicode))
