"""Text recognition, with the models that ship inside rapidocr."""

import math
import os
import re
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import rapidocr
from PIL import Image

from .marks import UNKNOWN_GLYPH
from .unread_glyphs import checked

MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
FEWEST_PIXELS, MOST_PIXELS = 300_000, 4_000_000
LEGIBLE, SURE, CERTAIN = 0.5, 0.9, 0.95
MOST_UNREAD = 0.25  # of a line's ink
UNREAD_REMARK = "[Text that could not be read: it is unclear, or in a script that OCR does not know.]"
# The model has the Greek letters of formulas, and fills in Greek words with Latin ones.
GREEK, LATIN = re.compile("[Α-ω].*[Α-ω]"), re.compile("[A-Za-z]")
# Cyrillic and Greek have capitals of the same shapes.
LOOKALIKES = re.compile(r"(?=.*[A-Z]{2})[ABCEHIKMNOPTXYZ\W\d]+")
# Waiting threads spin, so one for each core of a large machine could use up a page's CPU time.
MOST_THREADS = 4


class TextBox(NamedTuple):
    text: str
    score: float
    unread: float  # the share of its ink that no character accounts for
    left: float
    right: float
    middle: float
    height: float
    slope: float = 0  # `middle` is taken at the page's left edge, and falls by this much with each pixel.


@cache
def engine() -> rapidocr.RapidOCR:
    folder = Path(rapidocr.__file__).parent / "models"
    # rapidocr never tries a download when it is given a path.
    paths = {f"{step}.model_path": str(folder / name) for step, name in MODELS.items()}
    # We scale and rotate whole pages ourselves, so rapidocr must not.
    sizes = {"Global.max_side_len": 30_000, "Det.limit_side_len": 32, "Global.use_cls": False}
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": min(os.cpu_count() or 1, MOST_THREADS)}
    output = {"Global.log_level": "error", "Global.return_word_box": True}
    return rapidocr.RapidOCR(params=paths | sizes | threads | output)


def at_working_size(image: Image.Image) -> Image.Image:
    pixels = image.width * image.height
    scale = math.sqrt(min(max(pixels, FEWEST_PIXELS), MOST_PIXELS) / pixels)
    return image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)), Image.Resampling.LANCZOS)


def recognise(image: Image.Image) -> str:
    image = at_working_size(image)
    boxes = detect_boxes(image)
    if sum(len(box.text) or 1 for box in boxes if box.height > 1.5 * (box.right - box.left)) > length(boxes) / 2:
        image = image.transpose(Image.Transpose.ROTATE_90)
        boxes = detect_boxes(image)
    if boxes and sum(box.score for box in boxes) < SURE * len(boxes):
        boxes = max(boxes, detect_boxes(image.transpose(Image.Transpose.ROTATE_180)), key=quality)
    lines = in_reading_order(rows(without_unknown_scripts(boxes)), image.width)
    stretches = groupby(lines, lambda line: UNKNOWN_GLYPH in line and not line.strip(f"{UNKNOWN_GLYPH} |"))
    return "\n".join(UNREAD_REMARK if is_unread else "\n".join(stretch) for is_unread, stretch in stretches)


def without_unknown_scripts(boxes: list[TextBox]) -> list[TextBox]:
    """Replace what OCR made of an unknown script with U+FFFD, and drop specks."""
    boxes = [box for box in boxes if is_legible(box) or box.right - box.left > 1.5 * box.height]
    unread = sum(box.right - box.left for box in boxes if not is_legible(box))
    is_foreign = 2 * unread > sum(box.right - box.left for box in boxes)

    def is_believed(box: TextBox) -> bool:
        is_doubtful = box.score < CERTAIN or UNKNOWN_GLYPH in box.text or LOOKALIKES.fullmatch(box.text)
        return is_legible(box) and not (is_foreign and is_doubtful)

    return [box if is_believed(box) else box._replace(text=UNKNOWN_GLYPH) for box in boxes]


def is_legible(box: TextBox) -> bool:
    if any(GREEK.search(word) and LATIN.search(word) for word in re.findall(r"[^\W\d]{5,}", box.text)):
        return False
    return box.unread < MOST_UNREAD and box.score >= (CERTAIN if UNKNOWN_GLYPH in box.text else LEGIBLE)


def length(boxes: list[TextBox]) -> int:
    return sum(len(box.text) for box in boxes)


def quality(boxes: list[TextBox]) -> float:
    return sum(len(box.text) * (box.score * (1 - box.unread)) ** 4 for box in boxes)


def detect_boxes(image: Image.Image) -> list[TextBox]:
    # We run the steps ourselves, because the engine's result omits lines in which it recognised nothing.
    detected, _, recognised, pictures = engine().run_ocr_steps(*engine().preprocess_img(engine().load_img(image)))
    if detected.boxes is None or recognised.txts is None:
        return []
    corners = detected.boxes.tolist()
    # A page is seldom scanned straight: heights are measured along its lines.
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b, _, d in corners if b[0] - a[0] > 2 * abs(d[1] - a[1])]
    slope = median(slopes or [0])
    boxes = []
    for text, score, words, picture, (a, _, c, d) in zip(
        recognised.txts, recognised.scores, recognised.word_results, pictures, corners, strict=True
    ):
        places = [(step + 0.5) / words.line_txt_len for steps in words.word_cols for step in steps]
        text, unread = checked(text, places, picture)
        middle = (a[1] + c[1] - slope * (a[0] + c[0])) / 2
        boxes.append(TextBox(text, score, unread, a[0], c[0], middle, math.dist(a, d), slope))
    return boxes


def rows(boxes: list[TextBox]) -> list[list[TextBox]]:
    found: list[list[TextBox]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if found and box.middle - found[-1][0].middle < min(box.height, found[-1][0].height) / 2:
            found[-1].append(box)
        else:
            found.append([box])
    return [sorted(row, key=lambda box: box.left) for row in found]


def in_reading_order(page: list[list[TextBox]], width: int) -> list[str]:
    """Read row by row, but read two columns of running text one after the other."""
    boxes = [box for row in page for box in row]
    long = [box for box in boxes if box.right - box.left > 0.3 * width]
    lefts = [box for box in long if box.right < 0.55 * width]
    rights = [box for box in long if box.left > 0.45 * width]
    if min(len(lefts), len(rights)) < max(4, len(boxes) / 4):
        return [line(row) for row in page]
    gutter = (median(box.right for box in lefts) + median(box.left for box in rights)) / 2
    lines: list[str] = []
    waiting: list[str] = []
    for row in page:
        if any(box.left < gutter < box.right for box in row):
            lines += [*waiting, line(row)]
            waiting = []
        else:
            lines.append(line([box for box in row if box.left < gutter]))
            waiting.append(line([box for box in row if box.left >= gutter]))
    return [text for text in lines + waiting if text]


def line(row: list[TextBox]) -> str:
    """A wide gap becomes a bar, which keeps a table's numbers apart."""
    text = row[0].text if row else ""
    for before, box in pairwise(row):
        text += (" | " if box.left - before.right > box.height / 2 else " ") + box.text
    return text
