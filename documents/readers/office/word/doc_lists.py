"""The list definitions of Word 97-2003, as the numbering part of a docx."""

import re
from struct import unpack_from

from ..package import Element, add
from .doc_file import DocFile, Table, integer, length_prefixed, read_properties

FONT = 0x4A4F
ONE_LEVEL, IN_DIGITS, OWN_RESTART, OWN_START, OWN_LEVEL = 0x01, 0x04, 0x08, 0x10, 0x20
# The file names a style by its index here.
STYLE_NAMES = """
    decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText hex chicago
    ideographDigital japaneseCounting aiueo iroha decimalFullWidth decimalHalfWidth japaneseLegal
    japaneseDigitalTenThousand decimalEnclosedCircle decimalFullWidth aiueoFullWidth irohaFullWidth decimalZero bullet
    ganada chosung decimalEnclosedFullstop decimalEnclosedParen decimalEnclosedCircleChinese ideographEnclosedCircle
    ideographTraditional ideographZodiac ideographZodiacTraditional taiwaneseCounting ideographLegalTraditional
    taiwaneseCountingThousand ideographDigital chineseCounting chineseLegalSimplified chineseCountingThousand decimal
    koreanDigital koreanCounting koreanLegal ideographDigital hebrew1 arabicAlpha hebrew2 arabicAbjad hindiVowels
    hindiConsonants hindiNumbers hindiCounting thaiLetters thaiNumbers thaiCounting vietnameseCounting numberInDash
    russianLower russianUpper
"""
STYLES = dict(enumerate(STYLE_NAMES.split()))


def add_lists(numbering: Element, file: DocFile) -> None:
    if (lists := file.table(Table.LISTS)) and (uses := file.table(Table.LIST_USES)):
        add_definitions(numbering, file, lists)
        add_uses(numbering, file, uses)


def add_definitions(numbering: Element, file: DocFile, lists: bytes) -> None:
    (count,) = unpack_from("<H", lists)
    at = unpack_from("<I", file.main, Table.LISTS)[0] + 2 + 28 * count  # the levels follow the table
    for index in range(count):
        key, flags = unpack_from("<I22xB", lists, 2 + 28 * index)
        definition = add(numbering, "abstractNum", abstractNumId=str(key))
        for depth in range(1 if flags & ONE_LEVEL else 9):
            at = add_level(add(definition, "lvl", ilvl=str(depth)), file, file.tables, at)


def add_uses(numbering: Element, file: DocFile, uses: bytes) -> None:
    (count,) = unpack_from("<I", uses)
    at = 4 + 16 * count
    for index in range(count):
        key, overrides = unpack_from("<I8xB", uses, 4 + 16 * index)
        use = add(numbering, "num", numId=str(index + 1))
        add(use, "abstractNumId", val=str(key))
        at += 4
        for _ in range(overrides):
            start, flags = unpack_from("<iB", uses, at)
            override = add(use, "lvlOverride", ilvl=str(flags & 15))
            at += 8
            if flags & OWN_LEVEL:
                (start,) = unpack_from("<i", uses, at)
                at = add_level(add(override, "lvl", ilvl=str(flags & 15)), file, uses, at)
            if flags & OWN_START:
                add(override, "startOverride", val=str(start))


def add_level(level: Element, file: DocFile, data: bytes, at: int) -> int:
    """Return the offset after the level."""
    start, style, flags, character_size, paragraph_size, restarts_below = unpack_from("<iBB18xBBB", data, at)
    at += 28 + paragraph_size
    character = read_properties(data[at : at + character_size])
    pattern, end = length_prefixed(data, at + character_size, unit=2)
    # The characters 0 to 8 stand for the numbers of the nine levels.
    text = re.sub("[\0-\x08]", lambda depth: f"%{ord(depth[0]) + 1}", pattern.decode("utf-16-le", "replace"))
    add(level, "start", val=str(start))
    add(level, "numFmt", val=STYLES.get(style, "none"))
    add(level, "lvlText", val=text)
    add(add(level, "rPr"), "rFonts", ascii=file.fonts.get(integer(character, FONT, -1), ""))
    if flags & IN_DIGITS:
        add(level, "isLgl")
    if flags & OWN_RESTART:
        add(level, "lvlRestart", val=str(restarts_below))
    return end
