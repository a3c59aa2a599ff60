"""Finds the remarks that readers put into a converted text, which are ours and not the document's."""

import re

OCR_REMARK = "[Read by OCR, which can mistake characters.]"
NOT_SCANNED_YET = "[Part or all of this page is a picture that has not been scanned yet.]"
ONLY_WORDS = "[Only the words of this drawing were read.]"
UNCERTAIN_COLUMNS = "[Uncertain: if this table continues the one before, its columns may not match those headings.]"
# These stand where a reader may have put the file's text together wrongly.
DOUBTS = (re.escape(UNCERTAIN_COLUMNS[1:-1]),)
# These stand where a reader lost text that the file has.
LOSSES = (
    r"Text that could not be read: it is unclear, or in a script that OCR does not know\.",
    r"A document embedded here was not read\.",
    re.escape(NOT_SCANNED_YET[1:-1]),
    r"(?:This page|This sheet|The body of this message) could not be read\.",
    r"This is an XFA form, whose contents could not be read\.",
    r"Only the first \d+ of \d+ rows are shown\. Query the table for the rest\.",
)
WHOLE_REMARKS = (
    *LOSSES,
    *DOUBTS,
    r"(?:Page|Slide) \d+",
    r"(?<![^\n]\[)\d+:\d\d(?::\d\d)?",  # A turn of a transcript starts with its time.
    r"No text was found (?:in|on) this \w+\.",
    r"Read by OCR, which can mistake characters\.",
    r"These lines of the page, as printed, are missing or broken up above:",
    r"This page also has a picture, which was not read\.",
    r"Chart or drawing, not read|in red",
    re.escape(ONLY_WORDS[1:-1]),
    r"Only the plain text of this old file was read\.",
    r"(?:Chart|Drawing|Recording), not read|Chart|Background|Text box|At [A-Z]+\d+",
    r"This sheet (?:has no filled cells|is a chart, which was not read)\.",
    r"This includes rows or columns that are hidden or filtered out in the file\.",
    r"\d+ empty rows",
    r"\d+ bytes",
    r"formula with no saved result",
    r"(?:Picture|Embedded object), not read",
    r"Text in this page's figures|End of the figures",
    r"Attached message|End of the attachment|Invitation",
    r"Output(?:, not read: [^\]\n]*)?",
    r"Comment(?: on [A-Z]+\d+)?|Header|Footer|Notes|Text boxes",
)
# The rest of such a remark is the document's own text: a name or a formula.
OPENINGS = (
    "Attachment:",
    "Hidden on the page:",
    "(?:Attachment|Picture|Embedded object), not read:",
    "(?:Chart|Drawing|Recording), not read:",
    "Comment by",
    "Views and computed data, not read:",
    "formula with no saved result:",
)

# Brackets that a parenthesis follows are a link.
REMARK = re.compile(rf"\[(?:(?:{'|'.join(WHOLE_REMARKS)})\](?!\()|(?:{'|'.join(OPENINGS)}) )")
WORTH_A_LOOK = re.compile("|".join([*DOUBTS, re.escape(NOT_SCANNED_YET)]))
LOST_CONTENT = re.compile(rf"\[(?:{'|'.join(LOSSES)}|Attachment, not read: [^\]\n]{{1,300}})\]")


def without_remarks(text: str) -> str:
    """Replace them with spaces, so that everything else keeps its offset."""
    return REMARK.sub(lambda remark: " " * len(remark[0]), text)
