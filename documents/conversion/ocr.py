from functools import cache

from PIL.Image import Image
from rapidocr import RapidOCR


@cache
def engine() -> RapidOCR:
    return RapidOCR(params={"Global.log_level": "error"})


def recognise(image: Image) -> str:
    return "\n".join(engine()(image).txts or [])
