import anydoc

from .reading import Reading, Source


def read(source: Source) -> Reading:
    return Reading([anydoc.to_markdown_bytes(source.data)])
