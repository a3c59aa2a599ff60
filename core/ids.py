import hashlib
import uuid


def new_id() -> str:
    return uuid.uuid4().hex


def id_for(*parts: str) -> uuid.UUID:
    """Derive an id from the parts, so that a repeated request finds the row that the first one made."""
    return uuid.UUID(bytes=hashlib.sha256(repr(parts).encode()).digest()[:16], version=4)
