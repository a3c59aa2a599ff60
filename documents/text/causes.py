"""Why a file has no text, in words for people and for the model."""

from django.utils.translation import gettext_lazy as _

from documents.filetypes import extension
from documents.readers.results import Cause

TURNED_OFF = "off"
LOST = "lost"
RECORDING, ARCHIVE = "recording", "archive"
# No choice of encoding would help with these, so their users get other advice.
NEVER_TEXT = {
    RECORDING: """aac aif aiff amr flac m4a mid midi mp3 oga ogg opus wav wma
        3gp avi flv m4v mkv mov mp4 mpeg mpg webm wmv""",
    ARCHIVE: "7z bz2 gz rar tar tgz xz zip zst",
}

MESSAGES = {
    Cause.PASSWORD: _("The file is password-protected. Save a copy without the password and add that."),
    Cause.DAMAGED: _("The file is damaged or incomplete. Export or download it again."),
    Cause.TOO_LARGE: _("The file is too large once unpacked. Split it into smaller files."),
    Cause.TOO_SLOW: _("Reading the file took too long. Try again, or split it into smaller files."),
    Cause.CRASHED: _("The program that reads this file stopped unexpectedly. Try again."),
    Cause.BINARY: _(
        "The file is binary, or text in an unknown encoding. If it is text, use “Read as…” in its preview."
    ),
    RECORDING: _("The file is sound or video, which is not transcribed. Add a transcript or subtitles (vtt, srt)."),
    ARCHIVE: _("The file is an archive, and the files in it are not read. Add them, or unpack a zip as you add it."),
    LOST: _("The stored file was lost before it could be read. Upload it again."),
    TURNED_OFF: _("Conversion is turned off on this server (uploads.auto_convert_documents)."),
}


def cause_for_name(cause: str, name: str) -> str:
    """Say more exactly what a binary file is, if its name tells."""
    kinds = (kind for kind, extensions in NEVER_TEXT.items() if extension(name) in extensions.split())
    return next(kinds, cause) if cause == Cause.BINARY else cause


def cause_in_words(cause: str) -> str | None:
    return str(MESSAGES[cause]) if cause else None
