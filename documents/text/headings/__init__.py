"""The headings of a text. A PDF marks them unevenly, so numbered and bold lines count as well as Markdown's."""

from .scanner import Heading, HeadingScanner

__all__ = ["Heading", "HeadingScanner"]
