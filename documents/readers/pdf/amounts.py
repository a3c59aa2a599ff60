"""Tells an amount from a label, a date or a code."""

import re

YEAR = re.compile(r"\W*(?:FY ?)?(?:19|20)\d\d(?: ?[-–/] ?\d{2,4})?(?: ?\(?\w\)?)?\W*|\(\d\)")
CURRENCY_NAME = (
    r"(?:[$€£¥￥₹₩₽₺₪元円]|\b(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|HKD|SGD|SEK|NOK|DKK|PLN|CZK|ZAR|BRL|MXN|AED"
    r"|Rs|S?Fr|kr|zł|(?i:euros?|dollars?|pounds?))(?![a-zA-Z])\.?)"
)
MONEY = re.compile(rf"{CURRENCY_NAME} ?[-–−(]?\d|\d[-–.,)]* ?{CURRENCY_NAME}|^\W*\d+(?:[,.' ]\d{{3}})*[.,]\d\d\W*$")
# A unit may follow the number. A capitalised word makes it a date or an address.
QUANTITY = re.compile(
    r"[-–−+(~ ]*(?:[A-Z]{3} )?\d+(?:[,.'’ ]\d{2,3})*(?:[.,](?:\d+|[-–]))?"
    r"(?! [A-Z][a-z]{2}|st\b|[nr]d\b|th\b)(?:[^\d:]\D{0,23})?"
)
LONGEST_AMOUNT = 60


def reads_as_money(text: str) -> bool:
    return len(text) <= LONGEST_AMOUNT and bool(MONEY.search(text))


def reads_as_amount(text: str) -> bool:
    """Such as "12", "EUR 760" or "40 hours"."""
    return reads_as_money(text) or (
        len(text) <= LONGEST_AMOUNT and bool(QUANTITY.fullmatch(text) and not YEAR.fullmatch(text))
    )
