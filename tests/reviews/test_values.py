import pytest

from core.errors import Unprocessable
from reviews.models import Column
from reviews.values import typed


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [
        ("number", 30, 30),
        ("number", "$1,250,000", 1_250_000),
        ("number", "1.234,50 €", 1234.5),
        ("number", "(50.25)", -50.25),
        ("number", "0", 0),
        ("number", "12.5%", 12.5),
        ("date", "2019-03-21", "2019-03-21"),
        ("date", "March 21st, 2019", "2019-03-21"),
        ("date", "2019年3月21日", "2019-03-21"),
        ("boolean", "Yes.", True),
        ("boolean", False, False),
        ("choice", " fixed  TERM", "Fixed term"),
        ("text", ["Acme", "Bolt"], "Acme; Bolt"),
        ("text", 12, "12"),
    ],
)
def test_a_value_is_stored_in_its_columns_type(kind, given, stored):
    value = typed(Column(type=kind, choices=["Fixed term", "Open"]), given)
    assert (value, type(value)) == (stored, type(stored))


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        *(("number", given) for given in ("5 million", "30 days", "10-15", True, 1e300, float("nan"), [1], "")),
        *(("date", given) for given in ("03/04/2026", "2019-02-30", "2019", 20190321)),
        ("boolean", "perhaps"),
        ("choice", "Fixed"),
        ("text", {"a": 1}),
    ],
)
def test_what_would_need_a_guess_is_refused(kind, given):
    with pytest.raises(Unprocessable):
        typed(Column(type=kind, choices=["Fixed term", "Open"]), given)
