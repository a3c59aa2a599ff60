"""Why a file has no text, in words for people and for the model."""

from django.utils.translation import gettext_lazy as _

from documents.readers.results import Cause

TURNED_OFF = "off"
LOST = "lost"

MESSAGES = {
    Cause.PASSWORD: _("The file is password-protected. Save a copy without the password and add that."),
    Cause.DAMAGED: _("The file is damaged or incomplete. Export or download it again."),
    Cause.TOO_LARGE: _("The file is too large once unpacked. Split it into smaller files."),
    Cause.TOO_SLOW: _("Reading the file took too long. Try again, or split it into smaller files."),
    Cause.CRASHED: _("The program that reads this file stopped unexpectedly. Try again."),
    Cause.BINARY: _(
        "The file is binary, or text in an unknown encoding. If it is text, use “Read as…” in its preview."
    ),
    LOST: _("The stored file was lost before it could be read. Upload it again."),
    TURNED_OFF: _("Conversion is turned off on this server (uploads.auto_convert_documents)."),
}


def cause_in_words(cause: str) -> str | None:
    return str(MESSAGES[cause]) if cause else None
