from dataclasses import dataclass


@dataclass(frozen=True)
class ReadAs:
    """How the user wants a file to be read."""

    encoding: str | None = None  # in place of the one that it declares, or that is guessed
    as_source: bool = False  # a web page, e-mail, notebook or feed as the text that it is written in


AUTOMATIC = ReadAs()
