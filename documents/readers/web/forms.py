"""Replaces a form's fields with the values that they show."""

from bs4 import BeautifulSoup, Tag

from .. import marks

NOT_SHOWN = {"hidden", "password", "file"}


def spell_out(soup: BeautifulSoup) -> None:
    for suggestions in soup.find_all("datalist"):
        suggestions.extract()
    for field in soup.find_all(["input", "select", "textarea", "progress", "meter"]):
        field.string = f" {shown_in(field)} "
        field.name, field["style"] = "span", f"white-space: pre-line; {field.get('style', '')}"
    for drawn_box in soup.find_all(True, attrs={"aria-checked": ["true", "false"]}):
        if not {marks.TICKED, marks.UNTICKED} & set(drawn_box.get_text()):
            drawn_box.insert(0, f" {marks.box(drawn_box['aria-checked'] == 'true')} ")


def shown_in(field: Tag) -> str:
    if field.name == "select":
        return ", ".join(str(option.get("label") or option.get_text(strip=True)) for option in chosen_in(field))
    if field.name == "textarea":
        return field.get_text()
    if field.name != "input":
        return field.get_text(strip=True) or " of ".join(
            str(field[name]) for name in ("value", "max") if field.get(name)
        )
    kind = str(field.get("type", "")).lower()
    if kind in {"checkbox", "radio"}:
        return marks.box(field.has_attr("checked"))
    return "" if kind in NOT_SHOWN else str(field.get("alt" if kind == "image" else "value", ""))


def chosen_in(select: Tag) -> list[Tag]:
    options = select.find_all("option")
    selected = [option for option in options if option.has_attr("selected")]
    return selected if select.has_attr("multiple") else selected[-1:] or options[:1]
