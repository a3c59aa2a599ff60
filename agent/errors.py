class ModelError(Exception):
    """The model gave no usable answer. The message names the cause and is fit to show."""


class ContextTooLong(ModelError):
    pass


class ModelTimeout(ModelError):
    pass


class Unavailable(ModelError):
    """A failure that may pass."""


class RateLimited(Unavailable):
    """It will pass: after `retry_after` seconds, if the server said when."""

    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after

    @property
    def delay_for_a_task(self) -> float:
        """Never very long, since staff may switch to another model meanwhile."""
        return min(self.retry_after or 60, 900)


class ToolsRefused(ModelError):
    pass


class ToolLimit(ModelError):
    pass


class Stopped(Exception):
    pass
