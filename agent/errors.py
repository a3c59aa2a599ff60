class ModelError(Exception):
    """The model gave no usable answer. The message names the cause and is fit to show."""


class ContextTooLong(ModelError):
    pass


class ModelTimeout(ModelError):
    pass


class Unavailable(ModelError):
    """A failure that may pass."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ToolLimit(ModelError):
    pass


class Stopped(Exception):
    pass
