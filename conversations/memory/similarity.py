"""Comparing facts and messages by their words."""

import re

from documents.search import words


def terms_in(text: str) -> set[str]:
    return set(words.terms_of(text).indexed)


# Words that a fact gains merely by being put into the third person.
FRAMING = terms_in("the a an is are has user user's their they project of in on for 用户 项目 该 的 是 为")
FILLER = FRAMING | terms_in("and but not was were will with from this that these those have had now you our")


def key_terms(text: str) -> set[str]:
    """Return the terms that say what a text is about."""
    return {term for term in terms_in(text) - FILLER if len(term) > (2 if term.isascii() else 1)}


def numbers_in(text: str) -> set[str]:
    return {term for term in terms_in(text) if re.search(r"\d", term)}


def restates(content: str, fact: str, quote: str = "") -> bool:
    """Whether `content`, drawn from the user's `quote`, says `fact` again. Another figure makes it a different fact."""
    if content.casefold() == fact.casefold():
        return True
    new_numbers, old_numbers = numbers_in(content), numbers_in(fact)
    if new_numbers - old_numbers and old_numbers - new_numbers:
        return False
    new, old = key_terms(content), key_terms(fact)
    shared = len(new & old)
    return shared * 2 > min(len(new), len(old)) or (shared > 0 and old <= key_terms(quote))
