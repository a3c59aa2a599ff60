import struct
from datetime import datetime

import compressed_rtf
import pytest

from tests.documents.readers.builders import ole

SUBJECT, BODY, RICH_BODY, HTML_BODY, FILE_NAME, CONTENT = 0x37, 0x1000, 0x1009, 0x1013, 0x3707, 0x3701
MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
ATTACHMENT = "__attach_version1.0_#0000000"


def folder(header_bytes, properties, narrow=None):
    """Texts are stored as UTF-16, or in the encoding `narrow`."""
    table, streams = bytes(header_bytes), {}
    for key, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HH4xQ", 0x40 if value >> 32 else 0x03, key, value)
        else:
            kind = 0x102 if isinstance(value, bytes) else 0x1E if narrow else 0x1F
            table += struct.pack("<HH12x", kind, key)
            streams[f"__substg1.0_{key:04X}{kind:04X}"] = (
                value if kind == 0x102 else value.encode(narrow or "utf-16-le")
            )
    return {"__properties_version1.0": table} | streams


@pytest.mark.parametrize("name", ["a.msg", "a.dat"])
def test_a_message_gives_its_headers_body_and_attachments(read, name):
    message = folder(32, {SUBJECT: "报价", 0xC1A: "Buyer", 0xC1F: "buy@example.com", HTML_BODY: "<s>40</s> 45"})
    message["__recip_version1.0_#00000000"] = folder(8, {0x3001: "Sales", 0x3003: "sell@example.com"})
    message["__recip_version1.0_#00000001"] = folder(8, {0x3001: "Audit", 0x3003: "/O=FIRM/CN=AUDIT", 0xC15: 2})
    message[f"{ATTACHMENT}0"] = folder(8, {FILE_NAME: "offer.txt", CONTENT: b"Ten berths"})
    message[f"{ATTACHMENT}1"] = folder(8, {FILE_NAME: "linked.pdf"})
    assert read(name, ole(message)).text == (
        "From: Buyer <buy@example.com>\nTo: Sales <sell@example.com>\nCc: Audit\nSubject: 报价\n\n~~40~~ 45\n\n"
        "[Attachment: offer.txt]\n\nTen berths\n\n[End of the attachment]\n\n"
        "[Attachment, not read: linked.pdf (not included)]\n"
    )


def test_an_attached_message_is_read(read):
    earlier = {"__substg1.0_3701000D": folder(24, {SUBJECT: "Earlier", BODY: "Pay on Monday"})}
    message = folder(32, {BODY: "See below."}) | {f"{ATTACHMENT}0": folder(8, {}) | earlier}
    assert read("a.msg", ole(message)).text == (
        "See below.\n\n[Attached message]\n\nSubject: Earlier\n\nPay on Monday\n\n[End of the attachment]\n"
    )


@pytest.mark.parametrize(
    ("stated", "encoding", "text"),
    [
        ({MESSAGE_CODE_PAGE: 950}, "cp950", "碼頭週一關閉"),
        ({MESSAGE_CODE_PAGE: 936, INTERNET_CODE_PAGE: 65001}, "gbk", "陶喆的报价"),
        ({INTERNET_CODE_PAGE: 50220}, "cp932", "会議は月曜"),
        ({INTERNET_CODE_PAGE: 20866}, "cp1251", "Причал"),
        ({INTERNET_CODE_PAGE: 65001}, "cp1250", "Dostawa opóźni się o dwa tygodnie, proszę czekać."),
        ({INTERNET_CODE_PAGE: 1253}, "cp1253", "Λιμάνι"),
        ({MESSAGE_CODE_PAGE: 12345}, "cp1251", "Поставка задерживается на две недели."),
    ],
)
def test_narrow_texts_are_in_the_code_page_that_the_message_implies(read, stated, encoding, text):
    message = folder(32, stated | {SUBJECT: text, BODY: text}, encoding)
    message["__recip_version1.0_#00000000"] = folder(8, {0x3001: text}, encoding)
    assert read("a.msg", ole(message)).text == f"To: {text}\nSubject: {text}\n\n{text}\n"


WRAPPED_PAGE = (
    rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset134 SimSun;}}"
    rb"{\*\htmltag <p>}\htmlrtf {\b RTF only\htmlrtf0 {\*\htmltag <s>}40{\*\htmltag </s>} caf\'e9 \htmlrtf}\htmlrtf0 "
    rb"{\f1 \'c2\'eb\'cd\'b7} \u8364?5{\*\htmltag </p>}}"
)


@pytest.mark.parametrize(
    ("rich", "text"),
    [
        (compressed_rtf.compress(WRAPPED_PAGE), "~~40~~ café 码头 €5"),
        (compressed_rtf.compress(rb"{\rtf1\ansi Pay on Monday\par}"), "Pay on Monday"),
        (b"cut short", "[The body of this message could not be read.]"),
    ],
    ids=["HTML", "rich text", "damaged"],
)
def test_a_body_in_compressed_rich_text_is_read(read, rich, text):
    assert read("a.msg", ole(folder(32, {RICH_BODY: rich}))).text == f"{text}\n"


def test_an_appointment_gives_its_time_and_place(read):
    ticks = int((datetime.fromisoformat("2027-03-04 13:30") - datetime.fromisoformat("1601-01-01")).total_seconds())
    message = folder(32, {0x1A: "IPM.Appointment", 0x8000: "Dry dock", 0x8001: ticks * 10**7})
    names = struct.pack("<IHHIHH", 0x8208, 6, 0, 0x820D, 6, 1)
    message["__nameid_version1.0"] = {"__substg1.0_00030102": names}
    assert read("a.msg", ole(message)).text == "Starts: 2027-03-04 13:30:00 UTC\nWhere: Dry dock\n"
