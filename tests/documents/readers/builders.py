"""Containers that no installed library writes."""

import gzip
import struct
from pathlib import Path

from tests.documents.readers.converting import zipped

END, NONE = 0xFFFFFFFE, 0xFFFFFFFF
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [*((name, name) for name in ["office", "text", "table", "style"]), ("draw", "drawing")]
)


def legacy(name: str) -> bytes:
    """A file in a format that no installed library writes, saved by LibreOffice from one of our own."""
    return gzip.decompress((Path(__file__).parent / "files" / f"{name}.gz").read_bytes())


def opendocument(kind: str, body: str, styles: str = "", parts: dict | None = None) -> bytes:
    content = f"""<office:document-content {ODF} xmlns:dc="http://purl.org/dc/elements/1.1/">
        <office:automatic-styles>{styles}</office:automatic-styles>
        <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"""
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content} | (parts or {}))


def ole(tree: dict) -> bytes:
    """A compound file of a few short streams. A nested dict is a folder."""
    entries, chain, small = [["Root Entry", 5, NONE, NONE, 0, 0]], [], bytearray()

    def add(parent, children):
        for name, value in children.items():
            entries.append(entry := [name, 1, parent[3], NONE, 0, 0])
            parent[3] = len(entries) - 1
            if isinstance(value, dict):
                add(entry, value)
            else:
                count = -(-len(value) // 64)
                entry[1], entry[4], entry[5] = 2, len(chain), len(value)
                chain.extend([*range(len(chain) + 1, len(chain) + count), END])
                small.extend(value.ljust(64 * count, b"\0"))

    def table(numbers):
        return struct.pack("<128I", *numbers, *[NONE] * (128 - len(numbers)))

    add(entries[0], tree)
    entries[0][4:] = 10, 8192
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, NONE, *rest)
        for name, kind, *rest in entries
    )
    header = struct.pack(
        "<8s16x5H10x8I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, 1, 2, 0, 4096, 1, 1, END, 0
    )
    sectors = table([0xFFFFFFFD, END, *range(3, 10), END, *range(11, 26), END])
    return header + table([0])[:436] + sectors + table(chain) + directory.ljust(4096, b"\0") + small.ljust(8192, b"\0")


def wide(text: str) -> bytes:
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb_records(*records: tuple[int, bytes]) -> bytes:
    def short(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128, number >> 7])

    return b"".join(short(kind) + short(len(body)) + body for kind, body in records)


def links(**targets: str) -> str:
    """Each is named for its kind."""
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    entries = "".join(
        f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{target}" TargetMode="{mode}"/>'
        for kind, target in targets.items()
        for mode in ["External" if ":" in target else "Internal"]
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{entries}</Relationships>'
    )


def xlsb() -> bytes:
    """One hidden sheet of two rows, of which the second is hidden too."""

    def cell(kind, column, style, content):
        return kind, struct.pack("<II", column, style) + content

    fonts = [(43, struct.pack("<2xH17x", flags) + wide("Arial")) for flags in (0, 8)]
    styles = [(47, struct.pack("<2xHH10x", code, font)) for code, font in [(0, 0), (7, 0), (164, 0), (14, 1)]]
    sheet = xlsb_records(
        (0, bytes(17)),
        cell(7, 0, 0, struct.pack("<I", 0)),
        cell(5, 1, 1, struct.pack("<d", 8.5)),
        cell(2, 2, 2, struct.pack("<i", -7550 << 2 | 3)),
        cell(9, 3, 3, struct.pack("<d", 46085)),
        (0, struct.pack("<I7xB5x", 1, 0x10)),
        cell(6, 0, 0, wide("manual")),
        (15, struct.pack("<IB", 0, 1)),
        cell(3, 3, 0, b"\7"),
        (494, struct.pack("<4I", 1, 1, 0, 0) + wide("hyperlink") + wide("")),
    )
    return zipped(
        {
            "_rels/.rels": links(officeDocument="xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": links(
                worksheet="sheet.bin", styles="styles.bin", sharedStrings="strings.bin"
            ),
            "xl/_rels/sheet.bin.rels": links(hyperlink="https://example.org/kiln"),
            "xl/workbook.bin": xlsb_records((156, struct.pack("<II", 1, 1) + wide("worksheet") + wide("窑"))),
            "xl/styles.bin": xlsb_records((44, b"\xa4\0" + wide("0.00;[Red]0.00")), *fonts, (617, b""), *styles),
            "xl/strings.bin": xlsb_records((19, b"\1" + wide("6065") + struct.pack("<I4H", 2, 0, 1, 2, 0))),
            "xl/sheet.bin": sheet,
        }
    )
