"""What a row's labels suggest. A hint lowers the evidence that the arithmetic needs, and never replaces it."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

NONE, BLANK, WORDED, PLAIN = range(4)

WORDS = (
    "(grand |sub-? ?)?total(s|e|es|t|en)?|totaal|sum|summa|suma|somme|razem|celkem|toplam|yhteensä|i alt"
    "|(gesamt|zwischen)?(summe|ergebnis)|(ins)?gesamt|zusammen|ensemble"
)
UNSPACED = r"[合总總小共累]\s*[计計]|汇\s*总|总\s*额|итого|всего|합\s*계|소\s*계"
WORDED_LABEL = re.compile(rf"(?<![^\W\d])({WORDS})(?![^\W\d])|{UNSPACED}|^(all|both|overall)\b|^world$", re.I)
PLAIN_LABEL = re.compile(rf"\W*({WORDS}|{UNSPACED}|all|overall|world)\W*(\w\)|\d)?", re.I)
STATISTIC = re.compile(
    r"\b(average|avg|mean|median|durchschnitt|mittelwert|moyenne|min(imum)?|max(imum)?)\b|平均", re.I
)
PART = re.compile(r"\W*(of which|thereof|davon|darunter|dont|其中)", re.I)
BALANCE = re.compile(
    r"\b((?<!-)profit|surplus|deficit|margin|ebit(da)?|result(at|ado)?|résultat|balance(?! of)|difference|saldo|solde"
    r"|^net|(operating|pre-?tax) (income|loss)|(income|loss|earnings)\)? (before|after|from operations)"
    r"|working capital|bénéfice|beneficio|utile|winst)\b|gewinn|verlust|ergebnis|überschuss|利润|结余",
    re.I,
)
# In "VAT 20%" the sign belongs to the name of an amount.
RATE = re.compile(
    r"(?<![\d ]) ?[%‰]|^%|\b(per|percent(age)?|rate|ratio|proportion|margin|growth|average|avg|mean|median|index"
    r"|share(?! (capital|premium))|anteil|quote|taux|tasa|durchschnitt|moyenne)\b|率|占比|平均",
    re.I,
)
# DuckDB's patterns cannot look behind.
WORDED_IN_SQL = rf"(?i)(^|\PL)({WORDS})($|\PL)|{UNSPACED}|^(all|both|overall)\b"
PLAIN_IN_SQL = rf"(?i)[^\pL\d]*({WORDS}|{UNSPACED}|world)[^\pL\d]*"
MAX_LABEL_CHARS = 100
MAX_BLANK_ROWS = 20_000

# A column's cells, and the distinct ones among them that are text.
Labels = tuple[NDArray[np.object_], Collection[str]]


def names_a_total(label: str) -> bool:
    return len(label) < MAX_LABEL_CHARS and bool(WORDED_LABEL.search(label))


def names_a_plain_total(label: str) -> bool:
    return len(label) < MAX_LABEL_CHARS and bool(PLAIN_LABEL.fullmatch(label))


def matching(labels: list[Labels], pattern: re.Pattern[str], count: int) -> NDArray[np.bool_]:
    """The rows in which any label holds the pattern."""
    found = np.zeros(count, bool)
    for column, words in labels:
        if hits := {cell for cell in words if len(cell) < MAX_LABEL_CHARS and pattern.search(cell)}:
            found |= np.fromiter(map(hits.__contains__, column), bool, count)
    return found


def hints_of(
    labels: list[Labels], with_blanks: list[NDArray[np.object_]], depths: NDArray[np.intp]
) -> NDArray[np.int8]:
    """BLANK is for a row that lacks a label which most rows have, or that is indented less than a neighbour."""
    hints = np.zeros(len(depths), np.int8)
    for column in with_blanks:
        if 0 < (is_blank := column == "").sum() <= min(len(column) / 2, MAX_BLANK_ROWS):
            hints[is_blank] = BLANK
    hints[:-1][depths[:-1] < depths[1:]] = BLANK
    hints[1:][depths[1:] < depths[:-1]] = BLANK
    worded = np.flatnonzero(matching(labels, WORDED_LABEL, len(hints)))
    hints[worded] = WORDED
    whole = re.compile(rf"^(?:{PLAIN_LABEL.pattern})$", re.I)
    hints[worded[matching([(column[worded], set(column[worded])) for column, _ in labels], whole, len(worded))]] = PLAIN
    return hints
