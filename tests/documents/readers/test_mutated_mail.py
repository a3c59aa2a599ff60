"""A damaged page or message still gives its text, unless it has become binary or absurdly nested."""

import pytest

from documents.readers.results import Cause, Refusal
from tests.documents.readers.test_mail import INVITATION, message
from tests.mutations import chances, spliced

PAGE = (
    b"<title>Rates</title><style>.a { text-decoration: line-through; margin: 0 1em }</style><ol type=a start=2><li>One"
    b"</ol><table><tr><th rowspan=2>A<td><b>1<br></b><s>2</s><tr><td><input value=3><select><option>4</select></table>"
    b"<p class=a>x<sup><a href=b.html>2</a></sup><img src=a.png alt=Plan>"
    b"<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
)
WORDS = [
    b"<table>",
    b"<svg>",
    b"<ol reversed>",
    b"</p>",
    b" hidden ",
    b"=?gbk?B?",
    b"?=",
    b"\n",
    b"\xff",
    b"-9",
    b";",
    b"'",
]


def mail():
    outer = message("报价", "See below.", ("备注.txt", b"Gate 4"), ("old.eml", bytes(message())))
    outer.add_attachment(INVITATION % "REQUEST", subtype="calendar", cte="8bit")
    for number, part in enumerate(each for each in outer.walk() if each.is_multipart()):
        part.set_boundary(f"part{number}")
    return bytes(outer)


@pytest.mark.parametrize(("name", "data"), [("a.html", PAGE), ("a.eml", mail())], ids=["page", "message"])
def test_damage_does_not_fail_the_whole(read, name, data):
    for chance in chances(40):
        try:
            read(name, spliced(data, chance, WORDS))
        except Refusal as refusal:
            assert refusal.cause in {Cause.BINARY, Cause.TOO_LARGE}
