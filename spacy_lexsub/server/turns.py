"""Shares one pipeline among requests, so that a long one holds up no short one."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from starlette.exceptions import HTTPException

from ..types import Substitute
from .answers import Answers
from .schemas import Annotation, PlaceRequest, Suggestion, TextRequest

# Each route has its own queue, so that long texts cannot fill the other's.
MOST_WAITING = {"/suggest": 64, "/annotate": 16}
_TURN = 0.05  # seconds, or one word if that takes longer


class Turns:
    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        # One thread: torch already spreads a call over the cores. Its queue is first come, first
        # served, and holds one turn of annotation at most.
        self._model = ThreadPoolExecutor(1, "lexsub-model")
        self._annotating = asyncio.Lock()
        # Tagging a whole text cannot be done in turns without changing the result.
        self._reader = ThreadPoolExecutor(1, "lexsub-reader")
        self._waiting = dict.fromkeys(MOST_WAITING, 0)

    async def suggest(self, request: PlaceRequest) -> Suggestion:
        with self._place_in_queue("/suggest"):
            return await asyncio.wrap_future(self._model.submit(self._answers.suggest, request))

    async def annotate(
        self, request: TextRequest, is_abandoned: Callable[[], Awaitable[bool]]
    ) -> Annotation:
        answers = self._answers
        with self._place_in_queue("/annotate"), answers.holding_docs():
            spans = await asyncio.wrap_future(self._reader.submit(answers.targets, request))
            found: list[list[Substitute]] = []

            def take_turn(size: int) -> int:
                started = time.perf_counter()
                found.extend(answers.substitutes(spans[len(found) : len(found) + size], request))
                taken = max(time.perf_counter() - started, _TURN / 2)
                return max(int(size * _TURN / taken), 1)

            size = 1
            while len(found) < len(spans):
                async with self._annotating:
                    if await is_abandoned():
                        raise HTTPException(400, "The client has gone.")
                    size = await asyncio.wrap_future(self._model.submit(take_turn, size))
            targets = self._reader.submit(answers.annotated, spans, found, request)
            return Annotation(text=request.text, targets=await asyncio.wrap_future(targets))

    @contextmanager
    def _place_in_queue(self, route: str) -> Iterator[None]:
        if self._waiting[route] >= MOST_WAITING[route]:
            message = f"The queue for {route} is full. Try again in a moment."
            raise HTTPException(503, message, {"Retry-After": "1"})
        self._waiting[route] += 1
        try:
            yield
        finally:
            self._waiting[route] -= 1
