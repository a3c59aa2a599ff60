"""Resolves the styles of a docx's paragraphs and runs."""

from ..package import Element, attribute, is_on, tag, value

Settings = dict[str, Element]


class Styles:
    def __init__(self, trees: list[Element]) -> None:
        self._by_id = {attribute(style, "styleId"): style for tree in trees for style in tree.iter("{*}style")}
        self._of_runs: dict[str, Settings] = {}

    def chain(self, style_id: str) -> list[Element]:
        """Return a style and its ancestors, nearest first."""
        found: dict[str, Element] = {}
        while style_id in self._by_id and style_id not in found:
            found[style_id] = self._by_id[style_id]
            style_id = value(found[style_id], "{*}basedOn")
        return list(found.values())

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        return self.chain(value(paragraph, "{*}pPr/{*}pStyle"))

    def of_run(self, run: Element, paragraph_style: str) -> Settings:
        own = settings(run)
        character_style = attribute(own["rStyle"], "val") if "rStyle" in own else ""
        return self._inherited(paragraph_style) | self._inherited(character_style) | own

    def _inherited(self, style_id: str) -> Settings:
        if style_id not in self._of_runs:
            layers = map(settings, reversed(self.chain(style_id)))
            self._of_runs[style_id] = {name: setting for layer in layers for name, setting in layer.items()}
        return self._of_runs[style_id]


def settings(owner: Element) -> Settings:
    """Ignore rFonts unless it names the font for Latin letters, the only one that can be a symbol font."""
    found = {tag(setting): setting for properties in owner.iterchildren("{*}rPr") for setting in properties}
    if "rFonts" in found and not any(attribute(found["rFonts"], key) for key in ("ascii", "hAnsi", "asciiTheme")):
        del found["rFonts"]
    return found


def font(run: Settings) -> str:
    fonts = run.get("rFonts")
    return "" if fonts is None else attribute(fonts, "ascii") or attribute(fonts, "hAnsi")


def is_set(run: Settings, name: str) -> bool:
    return is_on(run.get(name))
