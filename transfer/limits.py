"""What one import may hold. The fixed limits only bound memory, and lie above anything that is exported."""

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from core.errors import TooLarge
from documents.zips.reader import unpacks_too_large
from transfer.manifest import Manifest

MIB = 1024 * 1024
MESSAGE_BYTES = 16 * MIB
INSTRUCTIONS_BYTES = MIB
MANIFEST_BYTES = 256 * MIB


def message_too_large() -> TooLarge:
    return TooLarge(_("One message of an import can take %(limit)s.") % {"limit": filesizeformat(MESSAGE_BYTES)})


def check(manifest: Manifest) -> None:
    uploads, originals = settings.CONFIG.uploads, manifest.originals()
    instructions = [manifest.project.instructions, *manifest.project.instruction_versions]
    if any(content.size_bytes > INSTRUCTIONS_BYTES for content in instructions):
        raise TooLarge(_("The instructions are larger than %(limit)s.") % {"limit": filesizeformat(INSTRUCTIONS_BYTES)})
    present = [original for original in originals if not original.missing]
    # Counted again here, since a manifest can name one entry of the zip many times.
    contents = [*instructions, *present, *(conversation.messages for conversation in manifest.conversations)]
    contents += [review.rows for review in manifest.reviews]
    if sum(content.size_bytes for content in contents) > uploads.max_import_size:
        raise unpacks_too_large(uploads.max_import_size)
    for original in present:
        if original.size_bytes > uploads.max_file_size:
            message = _("“%(path)s” is larger than %(limit)s, the limit that uploads.max_file_size sets.")
            raise TooLarge(message % {"path": original.path, "limit": filesizeformat(uploads.max_file_size)})
