"""Django's ASGI handler, for a site whose views and middleware are all synchronous."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.db import connections
from django.http import HttpRequest, HttpResponseBase

MAX_IDLE_THREADS = 4
idle_threads: list[ThreadPoolExecutor] = []


@asynccontextmanager
async def lent_thread() -> AsyncIterator[None]:
    """Django starts a thread for each request. One that has served before still has its SQLite connection."""
    thread, is_idle = idle_threads.pop() if idle_threads else ThreadPoolExecutor(1, "request"), False
    try:
        async with ThreadSensitiveContext(executor=thread):
            yield
        is_idle = True  # After a cancellation it may still be at work.
    finally:
        if is_idle and len(idle_threads) < MAX_IDLE_THREADS:
            idle_threads.append(thread)
        else:
            thread.submit(connections.close_all)
            thread.shutdown(wait=False)


class OneHopHandler(ASGIHandler):
    """The stock handler changes threads for each middleware hook, the view and the rendering; this one does once."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)
