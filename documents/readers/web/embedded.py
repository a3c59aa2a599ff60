"""Pictures, films and frames are not fetched or read. Each leaves a remark at its place."""

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

OBJECTS = ["iframe", "object", "embed", "video", "audio", "canvas"]
NOT_DRAWN = {"title", "desc", "metadata"}
SPACER_PIXELS = 3


def leave_remarks(soup: BeautifulSoup) -> None:
    for picture in soup.find_all("img"):
        remark = picture_remark(picture, str(picture.get("alt") or picture.get("title") or ""))
        picture.string, picture.name = f" {remark} " if remark else "", "span"
    for drawing in [each for each in soup.find_all("svg") if not each.find_parent("svg")]:
        drawn = (text for text in drawing.find_all(string=True) if type(text) is NavigableString and text.strip())
        labels = " ".join(text for text in drawn if text.parent and text.parent.name not in NOT_DRAWN)
        title = drawing.find("title")
        is_icon = not (labels or title) and drawing.find_parent(["a", "button"])
        remark = "" if is_icon else picture_remark(drawing, title.get_text() if title else "")
        drawing.string, drawing.name = f" {remark} {labels} ", "span"
    for holder in soup.find_all(OBJECTS):
        # Keep its children: they are fallback content, or the text after an unclosed tag.
        if not is_decoration(holder):
            holder.insert(0, f" {remark_on('Embedded object', str(holder.get('title', '')))} ")
        holder.name = "span"


def picture_remark(picture: Tag, description: str) -> str:
    if len(description.strip()) == 1:  # an emoji or a sign, drawn as a picture
        return description
    return "" if is_decoration(picture) else remark_on("Picture", description)


def remark_on(what: str, description: str) -> str:
    description = " ".join(description.split())
    return f"[{what}, not read: {description}]" if description else f"[{what}, not read]"


def is_decoration(tag: Tag) -> bool:
    sizes = (str(tag.get(side, "")).removesuffix("px") for side in ("width", "height"))
    is_spacer = any(size.isdecimal() and float(size) <= SPACER_PIXELS for size in sizes)
    return is_spacer or tag.get("aria-hidden") == "true" or tag.get("role") in {"presentation", "none"}
