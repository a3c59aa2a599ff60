class ModelError(Exception):
    """The model gave no usable answer. The message names the cause and is fit to show."""


class ContextTooLong(ModelError):
    pass


class ModelTimeout(ModelError):
    pass


class Unavailable(ModelError):
    """A temporary failure, which is worth a retry."""


class RateLimited(Unavailable):
    """`retry_after` is the number of seconds to wait, if the server gave one."""

    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after

    @property
    def delay_for_a_task(self) -> float:
        """The delay is capped, because staff may switch to another model meanwhile."""
        return min(self.retry_after or 60, 900)


class ToolsRefused(ModelError):
    pass


class Stopped(Exception):
    pass
