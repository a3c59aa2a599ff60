"""Word since 2007."""

import re
import secrets

from ...base import Reading
from ..markdown import aside, comment_label, markdown
from ..package import Element, Package, Part, add, attribute, choose_alternatives, sibling_tag
from ..placeholders import INDENT, verbatim
from . import revisions, runs, shapes
from .lists import Lists
from .styles import Styles


def read(package: Package, main: str) -> Reading:
    styles = Styles(package.related_trees(main, "styles"))
    numbering = package.related_trees(main, "numbering")

    def amended(name: str) -> Element:
        part = Part(package, name)
        choose_alternatives(part.tree)
        revisions.accept_changes(part.tree)
        revisions.join_drop_caps(part.tree)
        runs.spell_out(part.tree, styles)
        shapes.spell_out(part)
        write_labels(part.tree, Lists(numbering, styles))
        return part.tree

    def amended_parts(relation: str) -> list[Element]:
        return [amended(name) for name in dict.fromkeys(package.related(main, relation).values())]

    body, *further_bodies = amended(main).findall("{*}body")
    body.extend([block for each in further_bodies for block in each])
    amended_parts("footnotes")
    amended_parts("endnotes")
    asides = [
        *(("Header", tree) for tree in amended_parts("header")),
        *(("Footer", tree) for tree in amended_parts("footer")),
        *((comment_label(attribute(each, "author")), each) for tree in amended_parts("comments") for each in tree),
    ]
    return with_asides(package, body, asides)


def with_asides(package: Package, body: Element, asides: list[tuple[str, Element]]) -> Reading:
    """anydoc reads only the body and the notes, so append the rest to the body and split the result."""
    separator = secrets.token_hex()
    for content in [*(list(element) for _, element in asides), []]:
        add(body, "p").append(runs.new_run(body, separator))
        body.extend(content)
    text, *others, notes = re.split(rf"\*{{0,3}}{separator}\*{{0,3}}", markdown(package.pack(), "docx"))
    labelled = [(label, aside(label, other.splitlines())) for (label, _), other in zip(asides, others, strict=True)]
    headers, footers = (
        dict.fromkeys(each for label, each in labelled if label == kind) for kind in ("Header", "Footer")
    )
    comments = [each for label, each in labelled if label not in ("Header", "Footer")]
    return Reading([*headers, text, notes, *footers, *comments])


def write_labels(tree: Element, lists: Lists) -> None:
    for paragraph in tree.iter(sibling_tag(tree, "p")):
        if label := lists.label(paragraph):
            properties = paragraph.find("{*}pPr")
            for former in properties.findall("{*}numPr"):
                properties.remove(former)
            add(add(properties, "numPr"), "numId", val="0")
            if label.text.strip():
                run = runs.new_run(tree, f"{INDENT * label.depth}{verbatim(label.text.strip())} ")
                run.insert(0, plain := add(run, "rPr"))
                for emphasis in ("b", "i"):
                    add(plain, emphasis, val="0")
                properties.addnext(run)
