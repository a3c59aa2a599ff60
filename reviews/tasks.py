"""The reviews' background tasks. The queue stores their names and arguments, so changing either needs a migration."""

from reviews import erasing
from reviews.reading import dispatching


def run_reviews() -> None:
    dispatching.run_reviews()


def finish_erasing(review_id: str) -> None:
    erasing.finish_erasing(review_id)
