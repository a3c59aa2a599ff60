import json
from email.message import EmailMessage

import pytest

from documents.conversion.results import Cause

from .builders import ole, outlook_properties


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("gb2312", "gbk", "朱镕基"),
        ("iso-8859-1", "cp1252", "5 €"),
        ("iso-8859-2", "iso-8859-2", "Łódź"),
        ("iso-8859-1", "utf-8-sig", "Łódź and 上海"),
        ("utf-16", "utf-16", "上海"),
        ("nonsense", "utf-8", "上海"),
    ],
)
def test_a_page_is_decoded_as_a_browser_would(read, declared, encoding, text):
    found = read("a.html", f'<meta charset="{declared}"><p>{text}</p>'.encode(encoding))
    assert (found.text, found.result.encoding) == (f"{text}\n", None)


def test_a_page_that_declares_nothing_names_the_guess(read):
    found = read("a.htm", "<p>Поставка задерживается на две недели.</p>".encode("cp1251"))
    assert (found.text, found.result.encoding) == ("Поставка задерживается на две недели.\n", "cp1251")


def test_a_page_gives_its_title_and_text_but_no_script(read):
    html = b"<title>Rates</title><script>track()</script><div>a_b 10<sup>4</sup></div><div>20</div>"
    assert read("a.html", html).text == "# Rates\n\na_b 10<sup>4</sup>\n\n20\n"


def test_a_cell_that_spans_rows_shifts_nothing(read):
    html = b"<table><tr><td><table><tr><th>Area<th>Sum<tr><td rowspan=2>North<td>1<tr><td>2</table></table>"
    assert read("a.html", html).text == "| Area | Sum |\n| --- | --- |\n| North | 1 |\n|  | 2 |\n"


def test_mail_gives_its_headers_its_body_and_the_names_of_attachments(read):
    forwarded = EmailMessage()
    forwarded["Subject"] = "Earlier"
    forwarded.set_content("Livré à Orléans", charset="iso-8859-1")
    message = EmailMessage()
    message["From"], message["Cc"], message["Subject"] = "采购 <buy@example.com>", "b@example.com", "报价"
    message.set_content("View this in a browser")
    message.add_alternative("<p>价格为 <b>三百</b> 元</p>", subtype="html", charset="gb2312", cte="base64")
    message.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="合同.pdf")
    message.add_attachment(forwarded)
    assert read("a.eml", bytes(message)).text.split("\n\n") == [
        "From: 采购 <buy@example.com>\nCc: b@example.com\nSubject: 报价",
        "价格为 **三百** 元",
        "[Attachment, not read: 合同.pdf]",
        "[Attached message]",
        "Subject: Earlier",
        "Livré à Orléans\n",
    ]


def test_mail_typed_in_utf8_without_saying_so_is_read(read):
    text = "From: Zoë <z@example.com>\nSubject: Délai 上海\n\nLivré à Orléans\n"
    assert read("a.eml", text.encode()).text == text


def test_mail_whose_parts_are_not_where_it_says_keeps_its_text(read):
    assert "Pay on Monday" in read("a.eml", b"Content-Type: multipart/mixed; boundary=x\n\nPay on Monday").text


def test_an_outlook_message_is_read(read):
    message = outlook_properties(32, {0x37: "报价", 0xC1A: "Buyer", 0xC1F: "buy@example.com", 0x1013: "<p>Agreed</p>"})
    message["__recip_version1.0_#00000000"] = outlook_properties(8, {0x3001: "Sales", 0x3003: "sell@example.com"})
    message["__attach_version1.0_#00000000"] = outlook_properties(8, {0x3707: "offer.pdf"})
    assert read("a.msg", ole(message)).text == (
        "From: Buyer <buy@example.com>\nTo: Sales <sell@example.com>\nSubject: 报价\n\n"
        "Agreed\n\n[Attachment, not read: offer.pdf]\n"
    )


def test_a_notebook_keeps_its_outputs(read, refusal):
    outputs = [{"data": {"text/plain": ["42"]}}, {"data": {"image/png": "AAAA"}}, {"ename": "KeyError", "evalue": "x"}]
    cells = [
        {"cell_type": "markdown", "source": "# Sums"},
        {"cell_type": "code", "source": ["6*7"], "outputs": outputs},
    ]
    assert refusal("a.ipynb", b'{"cells": [') is Cause.DAMAGED
    assert read("a.ipynb", json.dumps({"cells": cells}).encode()).text.split("\n\n") == [
        "# Sums",
        "```\n6*7\n```",
        "[Output]\n```\n42\n```",
        "[Output, not read: image/png]",
        "[Output]\n```\nKeyError: x\n```\n",
    ]
