"""A request borrows a thread that has served others, and must find nothing of theirs in it."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from asgiref.sync import sync_to_async

from deerflow_site.http import handler
from tests.client import ok


@pytest.fixture
def no_idle_threads(monkeypatch):
    monkeypatch.setattr(handler, "idle_threads", [])


def on_its_own_loop(coroutine):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result(30)


async def request(work=lambda: None):
    async with handler.lent_thread():
        await sync_to_async(work)()
        return await sync_to_async(threading.current_thread)()


def test_requests_in_turn_share_a_thread(no_idle_threads):
    assert on_its_own_loop(request()) is on_its_own_loop(request())


def test_requests_at_once_have_a_thread_each_of_which_few_are_kept(no_idle_threads):
    async def many():
        together = threading.Barrier(10, timeout=20)
        return await asyncio.gather(*(request(together.wait) for _ in range(10)))

    assert len(set(on_its_own_loop(many()))) == 10
    assert len(handler.idle_threads) == handler.MAX_IDLE_THREADS


def test_the_thread_of_a_failed_request_is_not_lent_again(no_idle_threads):
    with pytest.raises(ZeroDivisionError):
        on_its_own_loop(request(lambda: 1 / 0))
    assert handler.idle_threads == []


def test_a_refusal_is_in_the_language_of_its_own_request(api):
    def refusal(language):
        return str(ok(api.post("/api/projects", json={"name": "x" * 999}, headers={"Accept-Language": language}), 422))

    first, chinese, again = map(refusal, ["en", "zh-Hans", "en"])
    assert (first, first.isascii(), chinese.isascii()) == (again, True, False)
