"""Writes MathML as text. Its numbers would otherwise run together, so that a half read as 12."""

from bs4 import BeautifulSoup, Tag

from .. import marks


def spell_out(soup: BeautifulSoup) -> None:
    # KaTeX draws each formula a second time, from loose pieces.
    for drawing in soup.find_all(class_="katex-html"):
        if drawing.find_previous_sibling(class_="katex-mathml"):
            drawing.extract()
    for formula in soup.find_all("math"):
        annotation = formula.find("annotation", encoding="application/x-tex")
        latex = annotation.get_text() if annotation else formula.get("alttext")
        formula.string, formula.name = f"${str(latex).strip()}$" if latex else linear_text(formula), "span"


def linear_text(element: Tag) -> str:
    parts = [linear_text(child) for child in element.children if isinstance(child, Tag)]
    match element.name, parts:
        case (("annotation" | "annotation-xml"), _):
            return ""
        case "mfrac", [above, below]:
            return f"({above})/({below})"
        case (("msup" | "mover"), [base, above]):
            return base + marks.raised(above)
        case (("msub" | "munder"), [base, below]):
            return base + marks.lowered(below)
        case (("msubsup" | "munderover"), [base, below, above]):
            return base + marks.lowered(below) + marks.raised(above)
        case "mroot", [base, degree]:
            return f"{marks.raised(degree)}√({base})"
        case "msqrt", _:
            return f"√({''.join(parts)})"
        case (("mfenced" | "mtable" | "mtr"), _):
            return f"({', '.join(parts)})"
        case _:
            return "".join(parts) or element.get_text(strip=True)
