import base64
from email.message import EmailMessage

import pytest

from documents.readers import limits
from tests import samples

END = "[End of the attachment]"


def message(subject="Berths", body="See below.", *attachments):
    mail = EmailMessage()
    mail["Subject"] = subject
    mail.set_content(body)
    for name, data in attachments:
        mail.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return mail


def paragraphs(read, mail):
    return read("a.eml", bytes(mail)).text.strip().split("\n\n")


def test_mail_gives_its_headers_and_the_body_that_a_mail_program_shows(read):
    mail = message("报价", "View this in a browser")
    mail["From"], mail["Cc"] = "采购 <buy@example.com>", "b@example.com"
    mail.add_alternative("<p>价格为 <b>三百</b> 元</p>", subtype="html", charset="gb2312", cte="base64")
    assert paragraphs(read, mail) == [
        "From: 采购 <buy@example.com>\nCc: b@example.com\nSubject: 报价",
        "价格为 **三百** 元",
    ]


def test_an_empty_rich_body_gives_way_to_the_plain_one(read):
    mail = message(body="Pay on Monday")
    mail.add_alternative("<html><body> </body></html>", subtype="html")
    assert paragraphs(read, mail)[1:] == ["Pay on Monday"]


def test_attachments_are_read_as_the_files_that_they_are(read):
    rates = "Причал;Цена\nСеверный причал;40\n"
    files = [("合同.docx", samples.docx(["Ninety days"])), ("rates.csv", rates.encode("cp1251"))]
    mail = message("Berths", "See below.", *files)
    mail.add_attachment(b"<p>High <b>tide</b></p>", maintype="text", subtype="html")
    assert paragraphs(read, mail)[2:] == [
        *("[Attachment: 合同.docx]", "Ninety days", END),
        *("[Attachment: rates.csv]", rates.strip(), END),
        *("[Attachment: text/html]", "High **tide**", END),
    ]


def test_an_attachment_that_cannot_be_read_says_why_and_spares_the_rest(read):
    files = [
        ("locked.pdf", samples.pdf(["Secret"], password="x")),
        ("cut.docx", samples.docx(["Terms"])[:900]),
        ("tool.exe", bytes(range(256)) * 8),
        ("note.txt", b"Gate 4"),
    ]
    assert paragraphs(read, message("Berths", "See below.", *files))[2:] == [
        "[Attachment, not read: locked.pdf (password-protected)]",
        "[Attachment, not read: cut.docx (damaged)]",
        "[Attachment, not read: tool.exe]",
        *("[Attachment: note.txt]", "Gate 4", END),
    ]


def test_an_attached_scan_goes_through_ocr(read):
    inner = message("Scan", "From the copier", ("scan.png", samples.png("Seven crates arrived")))
    text = read("a.eml", bytes(message("Fwd", "See below.", ("a.txt", b"Gate 4"), ("scan.eml", bytes(inner))))).text
    assert text.index("Gate 4") < text.index("[Attachment: scan.png]") < text.index("Seven crates")


def test_attached_messages_are_read_to_a_stated_depth(read):
    mail = message(body="The innermost")
    for level in range(limits.ATTACHMENT_DEPTH):
        outer = message(body=f"Level {level}")
        outer.add_attachment(mail)
        mail = outer
    assert "The innermost" in paragraphs(read, mail)
    too_deep = paragraphs(read, message("Fwd", "See below.", ("old.eml", bytes(mail))))
    assert {"Level 0", "[Attachment, not read: a message (attached too deep)]"} <= set(too_deep)
    assert "The innermost" not in too_deep


def test_a_message_attached_in_base64_is_read(read):
    inner = base64.encodebytes(bytes(message("Earlier", "Pay on Monday")))
    head = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert paragraphs(read, head + inner) == ["[Attached message]", "Subject: Earlier", "Pay on Monday", END]


def test_a_picture_in_the_body_leaves_one_remark_at_its_place(read):
    mail = EmailMessage()
    mail.set_content('Before <img src="cid:plan"> after', subtype="html")
    mail.add_related(samples.png("Plan"), maintype="image", subtype="png", cid="<plan>")
    assert read("a.eml", bytes(mail)).text.split() == ["Before", "[Picture,", "not", "read]", "after"]


INVITATION = """BEGIN:VCALENDAR
METHOD:%s
BEGIN:VEVENT
SUMMARY:Hull survey
DTSTART;TZID=W. Europe Standard Time:20270304T143000
DTEND;TZID=W. Europe Standard Time:20270304T160000
RRULE:FREQ=WEEKLY;COUNT=3
LOCATION:Dry dock\\, nor
 th gate
ATTENDEE;CN=Ann Berg;PARTSTAT=DECLINED:mailto:ann@example.org
DESCRIPTION:Bring boots.\\nAnd a lamp.
END:VEVENT
END:VCALENDAR
"""


def test_an_invitation_is_given_once_and_in_words(read):
    mail = message()
    mail.add_alternative(INVITATION % "REQUEST", subtype="calendar")
    mail.add_attachment((INVITATION % "REQUEST").encode(), maintype="application", subtype="ics", filename="i.ics")
    assert paragraphs(read, mail)[1:] == [
        "See below.",
        "[Invitation]\nWhat: Hull survey\n"
        "Starts: 2027-03-04 14:30 W. Europe Standard Time\nEnds: 2027-03-04 16:00 W. Europe Standard Time\n"
        "Repeats: FREQ=WEEKLY;COUNT=3\nWhere: Dry dock, north gate\n"
        "Attendees: Ann Berg <ann@example.org> (declined)\nBring boots.\nAnd a lamp.",
    ]


@pytest.mark.parametrize(
    ("calendar", "line"),
    [
        (INVITATION % "CANCEL", "Status: Cancelled"),
        ("BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTEND;VALUE=DATE:20270305\nEND:VEVENT\nEND:VCALENDAR", "Ends: 2027-03-04"),
        ("BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:soon\nLOCATION:Quay\nEND:VEVENT\nEND:VCALENDAR", "LOCATION:Quay"),
        ("BEGIN:VCALENDAR\nBEGIN:VEVENT\nLOCATION:Quay", "LOCATION:Quay"),
    ],
    ids=["cancelled", "a whole day", "no date", "cut short"],
)
def test_an_unusual_invitation_says_what_it_means(read, calendar, line):
    assert line in read("a.eml", b"Content-Type: text/calendar\n\n" + calendar.encode()).text.splitlines()


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("gb2312", "gbk", "陶喆的報價"),
        ("GBK", "gb18030", "刘䶮"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("shift_jis", "cp932", "髙橋①"),
        ("iso-2022-jp", "iso2022_jp_ext", "会議 ｱﾝ"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("iso-8859-8-i", "iso-8859-8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("utf-7", "utf-7", "Zürich"),
        ("us-ascii", "utf-8", "Zürich"),
    ],
)
def test_a_charset_means_what_mail_programs_mean_by_it(read, declared, encoding, text):
    data = text.encode(encoding)
    # One character is cut in two between the words, as some programs do.
    words = " ".join(f"=?{declared}?B?{base64.b64encode(part).decode()}?=" for part in (data[:1], data[1:]))
    escaped = "".join(f"%{byte:02X}" for byte in data)
    mail = (
        f"Subject: Re: {words}\nContent-Type: multipart/mixed; boundary=b\n\n--b\n"
        f"Content-Type: text/plain; charset={declared}\nContent-Transfer-Encoding: base64\n\n"
        f"{base64.b64encode(data).decode()}\n--b\n"
        f"Content-Disposition: attachment; filename*={declared}''{escaped}.txt\n\nGate 4\n--b--\n"
    )
    assert paragraphs(read, mail.encode())[:3] == [f"Subject: Re: {text}", text, f"[Attachment: {text}.txt]"]


def test_a_header_in_raw_bytes_takes_the_charset_of_the_body(read):
    mail = "Subject: 报价\nContent-Type: text/plain; charset=gb2312\n\n好".encode("gbk")
    assert paragraphs(read, mail) == ["Subject: 报价", "好"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_mail_saved_as_unicode_without_saying_so_is_read(read, encoding):
    text = "From: Zoë <z@example.com>\nSubject: Délai 上海\n\nLivré à Orléans\n"
    assert read("a.eml", text.encode(encoding)).text == text


def test_a_word_broken_by_flowing_is_joined(read):
    mail = "Content-Type: text/plain; format=flowed; delsp=yes\n\n仓库周五盘 \n点\n"
    assert paragraphs(read, mail.encode()) == ["仓库周五盘点"]


def test_mail_whose_parts_are_not_where_it_says_keeps_its_text(read):
    assert "Pay on Monday" in read("a.eml", b"Content-Type: multipart/mixed; boundary=x\n\nPay on Monday").text


def test_a_saved_page_gives_its_text_without_its_style_sheets_and_pictures(read):
    page = EmailMessage()
    page.set_content('<p>Opening hours <img src="https://example.org/a.png"></p>', subtype="html")
    page.add_related("p { color: red }", subtype="css", headers=["Content-Location: https://example.org/a.css"])
    page.add_related(b"\x89PNG", "image", "png", headers=["Content-Location: https://example.org/a.png"])
    assert " ".join(read("a.mht", bytes(page)).text.split()) == "Opening hours [Picture, not read]"
