"""A damaged file gives text or a refusal that blames the file. It never crashes or stalls the converter."""

import io
import re

import olefile
import pytest

from documents.readers import limits
from documents.readers.results import Cause, Refusal
from documents.sandbox import client
from tests.documents.readers.builders import legacy, xlsb
from tests.documents.readers.converting import unzipped, zipped
from tests.documents.readers.marked_files import in_format
from tests.mutations import chances, overwritten, spliced

STREAMS = {
    "contract.doc": ["WordDocument", "1Table"],
    "deck.ppt": ["PowerPoint Document", "Current User"],
    "book.xls": ["Workbook"],
    "marks.doc": ["WordDocument", "1Table", "Data"],
    "marks.ppt": ["PowerPoint Document"],
    "marks.xls": ["Workbook"],
}
RICH_TEXT = (
    rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset134 Song;}}{\header Draft}{\footerl Page}"
    rb"Caf\'e9 \u20013? 10{\super\b0 4} \{ pay {\deleted 100}200{\*\annotation Check}{\footnote Note}\par"
    rb"\trowd\cellx900\cellx1800\intbl 1\cell 2\cell\row\pard{\pict\bin4 {}{}}{\shp{\*\shpinst{\shptxt Boxed}}}\par}"
)
RICH_WORDS = [
    *(b"{", b"}", b"\\", b"-", b"9", b"`", b"$", b"\xff", rb"\'", rb"\bin", rb"\bin99999999999", rb"\super "),
    *(rb"{\header ", rb"{\footnote ", rb"\u-10240?", rb"\uc9999", rb"\cell", rb"\row", rb"\itap9999", rb"\clvmrg"),
    *(rb"{\field{\*\fldinst SYMBOL 0xD800}}", rb"{\*\ffl ", rb"\ffres-3", rb"{\listtext ", rb"{\object ", rb"\v "),
]
ODD_SETTINGS = [b"", b"-1", b"0", b"999999999", b"1e999", b"x", b"%9", b"XFD1048576"]


@pytest.fixture(autouse=True)
def strict_converter(monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS_PER_CALL", 15)
    monkeypatch.setattr(limits, "CLOCK_SECONDS_PER_CALL", 120)
    monkeypatch.setattr(limits, "MEMORY_BYTES", 2**30)
    monkeypatch.setattr(client, "pool", pool := client.ConverterPool())
    yield
    pool.stop()


def check(read, name, versions):
    outcomes = set()
    for data in versions:
        try:
            read(name, data)
            outcomes.add("read")
        except Refusal as refusal:
            assert refusal.cause not in {Cause.CRASHED, Cause.TOO_SLOW}
            outcomes.add(refusal.cause)
    assert {"read", Cause.DAMAGED} <= outcomes


def with_damaged_stream(data, stream, chance):
    """The container stays sound, so the damage reaches our own reader."""
    file = io.BytesIO(data)
    ole = olefile.OleFileIO(file, write_mode=True)
    ole.write_stream(stream, overwritten(ole.openstream(stream).read(), chance))
    return file.getvalue()


@pytest.mark.parametrize("name", STREAMS)
def test_office_97(read, name):
    data = legacy(name)

    def damaged(chance):
        if chance.random() < 0.7:
            return with_damaged_stream(data, chance.choice(STREAMS[name]), chance)
        return chance.choice([overwritten, spliced])(data, chance)

    check(read, name, map(damaged, chances(100)))


def test_rich_text(read):
    check(read, "a.rtf", (spliced(RICH_TEXT, chance, RICH_WORDS) for chance in chances(150)))


def test_a_binary_workbook(read):
    parts = unzipped(xlsb())

    def damaged(chance):
        name = chance.choice([name for name in parts if name.endswith(".bin")])
        return zipped(parts | {name: chance.choice([overwritten, spliced])(parts[name], chance)})

    check(read, "a.xlsb", map(damaged, chances(150)))


@pytest.mark.parametrize("extension", ["docx", "xlsx", "pptx", "odt", "ods", "odp"])
def test_odd_settings_in_sound_xml(read, extension):
    parts = unzipped(in_format(extension))
    names = [name for name in parts if re.search(r"(document|numbering|content|sheet1|drawing1|slide\d)\.xml$", name)]

    def damaged(chance):
        def changed(setting):
            return b'="%s"' % chance.choice(ODD_SETTINGS) if chance.random() < 0.1 else setting[0]

        name = chance.choice(names)
        return zipped(parts | {name: re.sub(rb'="[\w.%-]+"(?=[^?]{30})', changed, parts[name])})

    check(read, f"a.{extension}", [zipped(parts)[:-30], *map(damaged, chances(25))])
