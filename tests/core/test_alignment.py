import random

import pytest

from core import alignment


def applied(old, new, found):
    result, done = [], 0
    for was, now in found:
        assert was.start >= done
        result += old[done : was.start] + new[now.start : now.stop]
        done = was.stop
    return result + old[done:]


def edited(words, chance, times):
    words = list(words)
    for _ in range(times):
        at = chance.randrange(len(words) + 1)
        words[at : at + chance.randrange(3)] = chance.choices("xyz", k=chance.randrange(3))
    return words


@pytest.mark.parametrize("window", [8, 50, 8000])
def test_the_differences_turn_the_old_words_into_the_new(monkeypatch, window):
    monkeypatch.setattr(alignment, "WINDOW", window)
    monkeypatch.setattr(alignment, "MAX_DIFFERENCES", window)
    chance = random.Random(window)
    for _ in range(300):
        old = chance.choices(range(chance.choice([1, 3, 500])), k=chance.randrange(200))
        new = edited(old, chance, chance.choice([0, 3, 200]))
        found = alignment.differences(old, new)
        assert len(found) <= window
        assert applied(old, new, found) == applied(old, new, alignment.without_chance_matches(found)) == new


@pytest.mark.parametrize("vocabulary", [None, 2, 5000], ids=["one row repeated", "two words", "prose"])
def test_a_long_text_has_little_more_marked_than_was_changed(vocabulary):
    chance = random.Random(1)
    old = chance.choices(range(vocabulary), k=60_000) if vocabulary else list("|a|0|0|") * 9000
    new = edited(old, chance, 100)
    found = alignment.differences(old, new)
    assert applied(old, new, found) == new
    assert sum(each.size for each in found) < 400


def test_an_insertion_longer_than_the_window_is_one_difference():
    old = list(range(30_000))
    new = ["first", *old[1:15_000], *range(-20_000, 0), *old[15_000:-1], "last"]
    assert [each.size for each in alignment.differences(old, new)] == [2, 20_000, 2]
