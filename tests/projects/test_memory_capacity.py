import pytest

from projects import memory
from projects.facts import render
from projects.memory import Change, apply_changes
from projects.services import create_project


@pytest.fixture
def pool(owner):
    return create_project(owner, name="Roadmap")


def apply(pool, *changes):
    apply_changes(
        pool.owner, pool, [Change(each) if isinstance(each, str) else each for each in changes], source_thread_id="t"
    )
    return [fact.content for fact in pool.facts()]


def test_the_newest_thirty_stay_oldest_first(pool):
    apply(pool, *map(str, range(20)))
    assert apply(pool, *map(str, range(20, 35))) == list(map(str, range(5, 35)))


@pytest.mark.parametrize(("extra", "kept"), [(0, 3), (1, 2)])
def test_the_byte_cap_counts_the_heading_and_the_escapes(pool, extra, kept):
    first = ["字" * 300, "<project>" * 16 + "字" * 156]
    apply(pool, *first)
    room = 2048 - len(render(pool.facts()).encode()) - len("\n- ")
    last = "x" * (room + extra)
    assert apply(pool, last) == [*first, last][-kept:]


def test_whitespace_collapses_and_duplicates_ignore_case(pool):
    assert apply(pool, " Uses\n Straße ", "USES STRASSE", "x" * 301, " ") == ["Uses Straße"]


def test_a_fact_restated_as_its_own_correction_stays(pool):
    apply(pool, "Old")
    assert apply(pool, Change("old", pool.facts()[0].public_id)) == ["Old"]


def test_an_outdated_fact_stays_when_its_replacement_is_refused(pool):
    apply(pool, "Old")
    assert apply(pool, Change("x" * 301, pool.facts()[0].public_id)) == ["Old"]


def memory_page(pages, pool):
    return pages.get(f"/workspace/projects/{pool.pk}/instructions").text


def test_the_counter_shows_the_limit_that_will_be_met_first(pages, pool):
    apply(pool, "Short")
    assert "1 / 30" in map(str.strip, memory_page(pages, pool).splitlines())
    apply(pool, "x" * 200)
    assert f"{len(render(pool.facts()).encode())} / 2,048 bytes" in memory_page(pages, pool)


def test_dropped_facts_are_told_of_until_the_user_makes_room(pages, pool):
    apply(pool, *map(str, range(30)))
    apply(pool, Change("Corrected", pool.facts()[-1].public_id))
    assert "dropped" not in memory_page(pages, pool)
    apply(pool, "One more")
    apply(pool, "And another")
    assert "the 2 oldest facts were dropped" in memory_page(pages, pool)
    pages.post(f"/workspace/projects/{pool.pk}/memory/{pool.facts()[0].public_id}/delete")
    assert "dropped" not in memory_page(pages, pool)


def test_a_fact_that_is_dropped_does_not_bring_back_the_one_it_replaced(pool):
    apply(pool, "Old")
    apply(pool, Change("New", pool.facts()[0].public_id))
    assert apply(pool, *map(str, range(30))) == list(map(str, range(30)))
    assert apply(pool, Change(None, pool.facts()[0].public_id)) == list(map(str, range(1, 30)))


def test_the_log_of_corrections_is_bounded(pool, monkeypatch):
    monkeypatch.setattr(memory, "MAX_PAST_FACTS", 3)
    apply(pool, "Kept", "0")
    for number in range(1, 9):
        assert apply(pool, Change(str(number), pool.facts()[1].public_id)) == ["Kept", str(number)]
    assert pool.fact_log().count() == 5
