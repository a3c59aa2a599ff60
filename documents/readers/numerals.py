"""Formats the numbers of a list. The styles have Word's names."""

from collections.abc import Callable
from functools import partial

ROMAN = [
    *[(1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L")],
    *[(40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")],
]
LARGEST = 9999  # a greater number is written in digits, whatever the style
CARDINALS = [
    *["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
    *["eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"],
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
ORDINAL_ENDINGS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
    "ty": "tieth",
}


def roman(number: int) -> str:
    text = ""
    for worth, letters in ROMAN:
        count, number = divmod(number, worth)
        text += letters * count
    return text


def lettered(alphabet: str, number: int) -> str:
    """After z come aa and bb."""
    rounds, index = divmod(number - 1, len(alphabet))
    return alphabet[index] * (rounds + 1)


def listed(signs: str, number: int) -> str:
    return signs[number - 1] if number <= len(signs) else str(number)


def digit_by_digit(digits: str, number: int) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def chinese(digits: str, units: str, number: int) -> str:
    text = ""
    for power in (3, 2, 1, 0):
        if digit := number // 10**power % 10:
            text += digits[digit] + ["", *units][power]
        elif text and not text.endswith(digits[0]):
            text += digits[0]
    return text.rstrip(digits[0]).removeprefix("一" if 10 <= number < 20 else "")


def japanese(digits: str, units: str, number: int) -> str:
    """Unlike Chinese, Japanese and Korean write no zero, and no 1 before a unit."""
    text = chinese(digits, units, number).replace(digits[0], "")
    for unit in units:
        text = text.replace(digits[1] + unit, unit)
    return text


def cardinal_words(number: int) -> str:
    if number >= 100:
        return str(number)
    if number < 20:
        return CARDINALS[number].capitalize()
    tens, ones = divmod(number, 10)
    return (TENS[tens - 2] + (f"-{CARDINALS[ones]}" if ones else "")).capitalize()


def ordinal_words(number: int) -> str:
    if number >= 100:
        return ordinal(number)
    words = cardinal_words(number).lower()
    ending = next((ending for ending in ORDINAL_ENDINGS if words.endswith(ending)), "")
    return (words.removesuffix(ending) + ORDINAL_ENDINGS.get(ending, "th")).capitalize()


def ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
STYLES: dict[str, Callable[[int], str]] = {
    "upperRoman": roman,
    "lowerRoman": lambda number: roman(number).lower(),
    "upperLetter": partial(lettered, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    "lowerLetter": partial(lettered, "abcdefghijklmnopqrstuvwxyz"),
    "russianUpper": partial(lettered, "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ"),
    "russianLower": partial(lettered, "абвгдежзиклмнопрстуфхцчшщыэюя"),
    "hebrew1": partial(listed, "אבגדהוזחטי"),
    "hebrew2": partial(lettered, "אבגדהוזחטיכלמנסעפצקרשת"),
    "arabicAlpha": partial(lettered, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(lettered, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    "thaiLetters": partial(lettered, "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
    "thaiNumbers": partial(digit_by_digit, "๐๑๒๓๔๕๖๗๘๙"),
    "hindiNumbers": partial(digit_by_digit, "०१२३४५६७८९"),
    "ordinal": ordinal,
    "cardinalText": cardinal_words,
    "ordinalText": ordinal_words,
    "decimalZero": "{:02}".format,
    "numberInDash": "- {} -".format,
    "chicago": partial(lettered, "*†‡§"),
    "decimalFullWidth": partial(digit_by_digit, "０１２３４５６７８９"),
    "decimalEnclosedCircle": partial(listed, CIRCLED),
    "decimalEnclosedCircleChinese": partial(listed, CIRCLED),
    "decimalEnclosedFullstop": "{}.".format,
    "decimalEnclosedParen": "({})".format,
    "ideographEnclosedCircle": partial(listed, "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩"),
    "ideographTraditional": partial(listed, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": partial(listed, "子丑寅卯辰巳午未申酉戌亥"),
    "ideographDigital": partial(digit_by_digit, "〇一二三四五六七八九"),
    "chineseCounting": partial(chinese, "〇一二三四五六七八九", "十百千"),
    "chineseCountingThousand": partial(chinese, "零一二三四五六七八九", "十百千"),
    "taiwaneseCounting": partial(chinese, "〇一二三四五六七八九", "十百千"),
    "taiwaneseCountingThousand": partial(chinese, "零一二三四五六七八九", "十百千"),
    "chineseLegalSimplified": partial(chinese, "零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
    "ideographLegalTraditional": partial(chinese, "零壹貳參肆伍陸柒捌玖", "拾佰仟"),
    "japaneseCounting": partial(japanese, "〇一二三四五六七八九", "十百千"),
    "koreanDigital": partial(digit_by_digit, "영일이삼사오육칠팔구"),
    "koreanCounting": partial(japanese, "영일이삼사오육칠팔구", "십백천"),
    "ganada": partial(listed, "가나다라마바사아자차카타파하"),
    "chosung": partial(listed, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "aiueo": partial(listed, "ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉ"),
    "aiueoFullWidth": partial(listed, "アイウエオカキクケコサシスセソタチツテトナニヌネノ"),
    "iroha": partial(listed, "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑ"),
    "irohaFullWidth": partial(listed, "イロハニホヘトチリヌルヲワカヨタレソツネナラム"),
}
# Unlike a dot or an arrow, these bullets carry meaning.
MEANINGFUL_BULLETS = frozenset("☐□❑◻☒☑✓✔✗✘")


def numeral(number: int, style: str) -> str:
    if style == "none":
        return ""
    return STYLES[style](number) if style in STYLES and 1 <= number <= LARGEST else str(number)
