"""The numbers by which Windows names encodings."""

CODE_PAGES = {
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    **dict.fromkeys([50220, 50221, 50222], "iso-2022-jp"),
    1200: "utf-16",
    10000: "macintosh",
    20127: "ascii",
    20866: "koi8-r",
    20932: "euc-jp",
    20936: "gbk",
    21866: "koi8-u",
    38598: "iso-8859-8",
    50225: "iso-2022-kr",
    51932: "euc-jp",
    51949: "euc-kr",
    52936: "hz-gb-2312",
    54936: "gb18030",
    65000: "utf-7",
    65001: "utf-8",
}
# Outlook stores text in the Windows code page for the script of the charset that the message was sent in.
WINDOWS_CODE_PAGES = {
    **dict.fromkeys([50220, 50221, 50222, 51932, 20932], 932),
    **dict.fromkeys([20866, 21866, 28595], 1251),
    28592: 1250,
    28594: 1257,
    28596: 1256,
    28597: 1253,
    28598: 1255,
    38598: 1255,
    28605: 1252,
    50225: 949,
    52936: 936,
    65000: 65001,
}


def charset_of(code_page: int) -> str:
    return CODE_PAGES.get(code_page, f"cp{code_page}")
