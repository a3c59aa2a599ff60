"""Tick boxes and filled-in fields, whose state OpenDocument keeps apart from the text."""

from ... import marks
from ..package import Element, attribute, number, tag


def spell_out(body: Element) -> None:
    controls = {attribute(each, "id"): each for form in body.iter("{*}form") for each in form}
    for place in body.iter("{*}control"):
        if (control := controls.get(attribute(place, "control"))) is not None:
            place.text = f" {control_text(control)} "
    for field in body.iter("{*}fieldmark"):
        field.text = field_text(field)


def control_text(control: Element) -> str:
    label = attribute(control, "label")
    if tag(control) == "checkbox":
        state = attribute(control, "current-state") or attribute(control, "state")
        return f"{marks.box(state == 'checked')} {label}"
    if tag(control) == "radio":
        return f"{marks.box(attribute(control, 'current-selected') == 'true')} {label}"
    chosen = [attribute(each, "label") for each in control if attribute(each, "current-selected") == "true"]
    return ", ".join(chosen) or attribute(control, "current-value") or attribute(control, "value") or label


def field_text(field: Element) -> str:
    """Read a form field that came from Word."""
    settings = [(attribute(each, "name"), attribute(each, "value")) for each in field]
    if attribute(field, "type").endswith("FORMCHECKBOX"):
        return marks.box(("Checkbox_Checked", "true") in settings)
    choices = dict(enumerate(choice for name, choice in settings if name == "Dropdown_ListEntry"))
    return choices.get(number(dict(settings).get("Dropdown_Selected", "")), "")
