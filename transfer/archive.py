"""Reads an uploaded export: its manifest, and the files that the manifest lists."""

import hashlib
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from pydantic import ValidationError

from core.errors import BadInput, TooLarge
from documents.paths import composed
from documents.storage import CHUNK_BYTES
from documents.zips.reader import ZipReader
from transfer import limits
from transfer.manifest import DOCUMENTS, MANIFEST, VERSION, Content, Header, Manifest

# What file managers and office programs leave in a folder.
SYSTEM_FILES = re.compile(r"(^|/)(__MACOSX/.*|\.[^/]*|~\$[^/]*|Thumbs\.db|desktop\.ini|)$", re.S)


def invalid(where: str, error: Exception) -> BadInput:
    cause = str(error)
    if isinstance(error, ValidationError):
        first = error.errors(include_input=False)[0]
        field, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        cause = f"{field[:200]}: {cause}" if field else cause
    return BadInput(_("“%(where)s” is not valid: %(cause)s") % {"where": where, "cause": cause[:500]})


class Archive(ZipReader):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.entries = self.below_root()
        self.by_size: dict[int, list[zipfile.ZipInfo]] = defaultdict(list)
        for entry in self.entries.values():
            self.by_size[entry.file_size].append(entry)
        self.digests: dict[zipfile.ZipInfo, str] = {}
        self.by_digest: dict[str, zipfile.ZipInfo] = {}

    def below_root(self) -> dict[str, zipfile.ZipInfo]:
        """Key the entries by their paths from the outermost manifest, since re-zipping an export adds a folder."""
        named = {composed(e.filename.replace("\\", "/")): e for e in self.zip.infolist()}
        named = {path: entry for path, entry in named.items() if not path.startswith("__MACOSX/")}
        manifests = [path for path in named if path.rpartition("/")[2] == MANIFEST]
        if not manifests:
            raise BadInput(_("This zip is not a project export: it has no manifest.json."))
        depth = min(path.count("/") for path in manifests)
        root, *others = (path.removesuffix(MANIFEST) for path in manifests if path.count("/") == depth)
        if others:
            raise BadInput(_("This zip holds several exports. Import them one at a time."))
        return {path.removeprefix(root): entry for path, entry in named.items() if path.startswith(root)}

    def manifest(self) -> Manifest:
        entry = self.entries[MANIFEST]
        if entry.file_size > limits.MANIFEST_BYTES:
            message = _("The manifest is too large: the limit is %(limit)s.")
            raise TooLarge(message % {"limit": filesizeformat(limits.MANIFEST_BYTES)})
        with self.open(entry) as file:
            source = file.read(entry.file_size).removeprefix(b"\xef\xbb\xbf")
        try:
            if (version := Header.model_validate_json(source).version) > VERSION:
                message = _("This export has format version %(version)d. Upgrade DeerFlow Projects to import it.")
                raise BadInput(message % {"version": version})
            return Manifest.model_validate_json(source)
        except ValidationError as error:
            raise invalid(MANIFEST, error) from None

    def digest(self, entry: zipfile.ZipInfo) -> str:
        if entry not in self.digests:
            with self.open(entry) as file:
                self.digests[entry] = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        return self.digests[entry]

    def find(self, content: Content) -> zipfile.ZipInfo:
        """Look up by path, and then by hash, because a zip program may have changed the encoding of the names."""
        if content.path not in self.entries:
            self.by_digest.update((self.digest(entry), entry) for entry in self.by_size.pop(content.size_bytes, []))
        if entry := self.entries.get(content.path) or self.by_digest.get(content.sha256):
            return entry
        raise BadInput(_("“%(path)s” was removed or changed after the export.") % {"path": content.path})

    def chunks(self, content: Content) -> Iterator[bytes]:
        """Yield the file's bytes, and check its hash after the last chunk."""
        entry, digest = self.find(content), hashlib.sha256()
        changed = BadInput(
            _("“%(path)s” was changed after the export: it does not match its hash.") % {"path": content.path}
        )
        if entry.file_size != content.size_bytes:
            raise changed
        with self.open(entry) as file:
            while chunk := file.read(CHUNK_BYTES):
                digest.update(chunk)
                yield chunk
            if digest.hexdigest() != content.sha256 or file.tell() != content.size_bytes:
                raise changed
        self.digests[entry] = content.sha256

    def check_nothing_was_added(self, manifest: Manifest) -> None:
        """Refuse a document that the manifest does not list, because the import would silently leave it out."""
        listed = {document.sha256 for document in manifest.documents if not document.missing}
        for path, entry in self.entries.items():
            if path.startswith(f"{DOCUMENTS}/") and not SYSTEM_FILES.search(path) and self.digest(entry) not in listed:
                message = _("“%(path)s” was added after the export. Take it out, and upload it after the import.")
                raise BadInput(message % {"path": path})
