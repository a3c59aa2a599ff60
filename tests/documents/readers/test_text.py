import pytest

from documents.filetypes import needs_converter
from documents.readers.plain import decode
from documents.readers.results import Cause, Converted
from tests import samples


@pytest.mark.parametrize(
    ("text", "encoding", "guessed"),
    [
        ("Délai: 15 octobre 上海\n", "utf-8", None),
        ("Délai: 15 octobre 上海\n", "utf-8-sig", None),
        ("Délai: 15 octobre 上海\n", "utf-16", None),
        ("plain line\n" * 9000 + "café 上海", "utf-8", None),
        ("", "utf-8", None),
        ("客户,城市,金额\n南方电力有限公司,广州,1200\n西部矿业集团,西安,860\n", "gbk", "gb18030"),
        ("Name;Stadt;Preis\nJürgen Weiß;Besançon;12,50 €\nHélène;Köln;3,00 €\n", "cp1252", "cp1252"),
        ("Imię;Nazwisko;Miasto\nPaweł;Wiśniewski;Kraków\nMałgorzata;Dąbrowska;Poznań\n", "cp1250", "cp1250"),
        ("Zboží;Město\nŽlutá barva;Plzeň\nDřevěné uhlí;České Budějovice\n", "cp1250", "cp1250"),
        ("Ürün;Şehir\nSarı boya;İstanbul\nÇelik vida;Muğla\n", "cp1254", "cp1254"),
        ("Поставка задерживается на две недели.\n", "cp1251", "cp1251"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_text_is_served_as_itself_and_a_guess_is_named(read, text, encoding, guessed):
    assert decode(text.encode(encoding)) == (text, guessed)
    assert read("notes.csv", text.encode(encoding))[:2] == (text, Converted(guessed, [], plain=True))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("25°C", "utf-8"),
        ("part;tolerance\n" + "bolt;±0.5\n" * 50, "utf-8"),
        ("# coding: latin-1\ncity = '上海'\n", "utf-8"),
        ("BMI,weight\n22,70\n", "utf-8"),
        ("Délai: 15 octobre\n", "utf-16-le"),
        ("MZ,Mozambique\n", "utf-8"),
        ("会議は月曜です。\n", "iso-2022-jp"),
        ("São João;ação\n", "cp1252"),
        ("a,b\n" * 100_000 + "José,1\n", "cp1252"),
        ("a,b\n" * 10_000 + "Małgorzata Dąbrowska,Poznań\n", "cp1250"),
        ("a,b\n" * 10_000 + "Поставка задерживается,1\n", "cp1251"),
        ("a,b\n" * 10_000 + "会議は月曜です。\n", "iso-2022-jp"),
        ('<?xml version="1.0" encoding="windows-1250"?>\n<a>Ł</a>\n', "cp1250"),
        ("column," * 1000 + "\nПоставка задерживается,1\n", "cp1251"),
        ("会議は月曜です。" * 50, "iso-2022-jp"),
    ],
    ids=lambda value: value[:12],
)
def test_text_with_few_telling_characters_is_read_rightly(text, encoding):
    assert decode(text.encode(encoding))[0] == text


@pytest.mark.parametrize("line", ["码头周一关闭。\n", "Livré à Orléans.\n", "One café.\n", "Причал закрыт.\n"])
@pytest.mark.parametrize("stray", [b"\xff", b"\x92", b"\xe9\xa2"])
def test_a_stray_byte_in_a_long_file_spoils_only_itself(line, stray):
    assert decode(line.encode() * 500 + stray + b"end") == (f"{line * 500}\ufffdend", None)


@pytest.mark.parametrize("price", ["£12.50", "£8", "€3.20", "¥1200", "£1,040.00"])
@pytest.mark.parametrize("items", [["Rent"], ["Fuel", "Paper", "Bolts"], ["Cream", "Milk"] * 20])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_currency_sign_alone_is_read_as_windows_1252(price, items, line_end):
    text = "Item,Price\n" + "".join(f"{item},{price}\n" for item in items)
    assert decode(text.replace("\n", line_end).encode("cp1252")) == (text, "cp1252")


def test_a_guess_inside_an_attachment_is_named(read):
    page = "<p>Поставка задерживается на две недели.</p>".encode("cp1251")
    headers = b"Content-Type: application/octet-stream\nContent-Disposition: attachment; filename=a.html\n\n"
    message = read("a.eml", headers + page)
    assert "Поставка" in message.text and message.result.encoding == "cp1251"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_log_is_read_without_its_terminal_codes(read, encoding):
    log = "\x1b]0;build\x07\x1b[1;31m错误\x1b[0m 磁盘空间不足，备份已经停止\x1b[K\n\x1b[38;5;208mretry\x1b[m\n"
    assert read("build.log", log.encode(encoding)).text == "错误 磁盘空间不足，备份已经停止\nretry\n"


def test_line_ends_become_lf_and_a_late_nul_is_replaced():
    assert decode(b"a\r\nb\rc\n")[0] == "a\nb\nc\n"
    assert decode(b"log line\n" * 1000 + b"\0end")[0].endswith("line\n\ufffdend")


@pytest.mark.parametrize("data", [bytes(range(256)) * 8, bytes(500)], ids=["noise", "zeros"])
def test_binary_is_refused(refusal, data):
    assert refusal("data.txt", data) is Cause.BINARY


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("A.PDF", b"anything"),
        ("page.Html", b"<p>"),
        ("mail.EML", b"From: a"),
        ("notes.txt", b"%PDF-1.4\n"),
        ("download", b"HTTP/1.1 200 OK\r\n\r\n%PDF-1.7\n%\xe2\xe3\xcf\xd3"),
        ("book.xlsb", b"anything"),
        ("photo", b"\0\0\0\x18ftypheic"),
        ("letter", b"{\\rtf1"),
        ("export.xls", "<html><table>".encode("utf-16")),
    ],
)
def test_a_format_is_known_by_name_or_by_content(name, head):
    assert needs_converter(name, head)


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("notes.md", b"A PDF begins with\n%PDF-1.4\n"),
        ("cars.csv", b"BMW,3 series\n"),
        ("export.xls", b"code\tcity\n"),
        ("index.vue", b"<html>"),
    ],
)
def test_text_that_resembles_a_format_stays_text(name, head):
    assert not needs_converter(name, head)


@pytest.mark.parametrize("name", ["misnamed.txt", "misnamed.xlsx", "nameless"])
@pytest.mark.parametrize("build", [samples.pdf, samples.docx])
def test_content_outranks_the_name(read, name, build):
    assert read(name, build(["Ninety days"])).text.strip().endswith("Ninety days")
