from django import template

from reviews.wording import in_words

register = template.Library()

register.filter(in_words)


@register.filter
def shown(value: object) -> str:
    """Group the digits of a large number. A year stays as it is."""
    if isinstance(value, int | float) and abs(value) >= 10_000:
        return f"{value:,}"
    return in_words(value)


@register.filter
def roughly(tokens: int) -> str:
    """An estimate gets two digits."""
    return f"{round(tokens, 2 - len(str(tokens))):,}"


@register.filter
def next_sort(key: str, current: str) -> str:
    return f"-{key}" if key == current else key


@register.filter
def as_lines(texts: list[str]) -> str:
    return "\n".join(texts)
