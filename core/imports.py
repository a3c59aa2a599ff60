import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def standing_in(modules: Mapping[str, object]) -> Iterator[None]:
    """Meanwhile, importing one of these names gives its stand-in, or fails if that is None. Loaded modules stay."""
    hidden = {name: module for name, module in modules.items() if name not in sys.modules}
    sys.modules.update(hidden)  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
