"""Word templates, with headers and footers in the XML that Word saves."""

import io

import docx
from docx.oxml import parse_xml
from PIL import Image

from documents.typesetting.pdf_look.formatting import NAMESPACES

EMUS = 12_700
DECLARATIONS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
TAB = "<w:r><w:tab/></w:r>"
WATERMARK = '<w:r><w:pict><v:shape style="position:absolute"><v:textpath string="DRAFT"/></v:shape></w:pict></w:r>'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties='<w:pStyle w:val="Header"/>'):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def field(instruction, stored):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText> {instruction} </w:instrText></w:r>{separate}{run(stored)}{end}"


def bound_to(name, stored):
    binding = f'<w:dataBinding w:xpath="/ns1:coreProperties[1]/ns0:{name}[1]"/>'
    return f"<w:sdt><w:sdtPr>{binding}</w:sdtPr><w:sdtContent>{run(stored)}</w:sdtContent></w:sdt>"


def table(*rows):
    grid = '<w:gridCol w:w="4320"/>' * len(rows[0])
    cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl><w:tblGrid>{grid}</w:tblGrid>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def anchored(graphic, x, y, width, height, *, below="page", wrap="wrapNone", layer=1):
    return f"""<w:r><w:drawing><wp:anchor relativeHeight="{layer}">
        <wp:positionH relativeFrom="page"><wp:posOffset>{x * EMUS}</wp:posOffset></wp:positionH>
        <wp:positionV relativeFrom="{below}"><wp:posOffset>{y * EMUS}</wp:posOffset></wp:positionV>
        <wp:extent cx="{width * EMUS}" cy="{height * EMUS}"/><wp:{wrap}/><wp:docPr id="1" name="a"/>
        <a:graphic>{graphic}</a:graphic></wp:anchor></w:drawing></w:r>"""


def shape(text="", form="rect", fill="<a:noFill/>"):
    box = f"<wps:txbx><w:txbxContent>{paragraph(run(text))}</w:txbxContent></wps:txbx>" if text else ""
    properties = f'<wps:spPr><a:prstGeom prst="{form}"/>{fill}</wps:spPr>'
    return f'<a:graphicData uri="{NAMESPACES["wps"]}"><wps:wsp>{properties}{box}<wps:bodyPr/></wps:wsp></a:graphicData>'


def logo(header, colour="red", effect="", pixels=20):
    Image.new("RGB", (pixels, pixels), colour).save(png := io.BytesIO(), "PNG")
    link_id, _ = header.part.get_or_add_image(png)
    fill = f'<pic:blipFill><a:blip r:embed="{link_id}">{effect}</a:blip></pic:blipFill>'
    return f'<a:graphicData uri="{NAMESPACES["pic"]}"><pic:pic>{fill}</pic:pic></a:graphicData>'


def fill(header, *blocks):
    header.is_linked_to_previous = False
    header.part.element[:] = parse_xml(f"<w:hdr {DECLARATIONS}>{''.join(blocks)}</w:hdr>")


def template(header=(), footer=()):
    """Its page is 612 by 792 points, with 90 at each side and 72 at the top and bottom."""
    file = docx.Document()
    fill(file.sections[0].header, *header or [paragraph()])
    fill(file.sections[0].footer, *footer or [paragraph()])
    return file
