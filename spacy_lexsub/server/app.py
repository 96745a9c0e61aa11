"""The routes."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, Response
from spacy.language import Language
from starlette.exceptions import HTTPException

from .answers import Answers
from .guard import Guard, problem
from .page import playground
from .schemas import Annotation, Health, PlaceRequest, Problem, Suggestion, TextRequest
from .turns import Turns

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body is not JSON, or the Host header is not allowed",
        403: "The origin is not allowed",
        413: "The body is too large",
        415: "The Content-Type is not application/json",
        422: "A field is wrong, or past a limit",
        503: "The queue is full",
    }.items()
}
_ORIGIN = re.compile(r"\*|[a-z][a-z+.-]*://[^/\s*]+")
_HOST = re.compile(r"[\w.-]+|[\da-fA-F.]*:[\da-fA-F.]*:[\da-fA-F:.]*")


def check_access(hosts: Collection[str], origins: Collection[str]) -> None:
    for host in hosts:
        if not _HOST.fullmatch(host):
            raise ValueError(f"{host!r} is not a host. Give a name or an address, with no port.")
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise ValueError(
                f"{origin!r} is not an origin. Give one with no path: http://localhost:3000."
            )


def make_app(nlp: Language, hosts: Collection[str] = (), origins: Collection[str] = ()) -> FastAPI:
    """`hosts` and `origins` are allowed besides loopback and the server's own pages."""
    answers = Answers(nlp)
    turns, health = Turns(answers), answers.health()
    page, page_headers = playground(health)
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="spacy_lexsub", version="1", docs_url=None, redoc_url=None)
    app.add_middleware(Guard, hosts=hosts, origins=origins)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_methods=["GET", "POST"],
            # Some browsers ask this too, before a public site may call a local address.
            allow_private_network=True,
        )

    @app.post("/suggest", responses=_PROBLEMS)
    async def suggest(body: PlaceRequest) -> Suggestion:
        """The substitutes of the word at an offset, or of a selection, each with its edits."""
        with _blaming_the_input():
            return await turns.suggest(body)

    @app.post("/annotate", responses=_PROBLEMS)
    async def annotate(body: TextRequest, request: Request) -> Annotation:
        """The substitutes of all the targets of a text."""
        with _blaming_the_input():
            return await turns.annotate(body, request.is_disconnected)

    @app.get("/health")
    async def ready() -> Health:
        """Answers once the model is loaded, however busy it is."""
        return health

    @app.get("/", response_class=HTMLResponse)
    async def home() -> HTMLResponse:
        """The playground."""
        return HTMLResponse(page, headers=page_headers)

    @app.exception_handler(HTTPException)
    async def refuse(request: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def explain(request: Request, error: RequestValidationError) -> Response:
        model = PlaceRequest if request.url.path.endswith("/suggest") else TextRequest
        return _explained(error.errors()[0], model)

    return app


@contextmanager
def _blaming_the_input() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise HTTPException(422, str(error)) from None


def _explained(error: dict[str, Any], model: type[TextRequest]) -> Response:
    """One sentence in place of pydantic's list, which repeats the user's text."""
    kind, name = error["type"], str([*error["loc"], ""][1])
    if kind == "json_invalid":
        return problem(400, f"The body is not JSON: {error['ctx']['error']}, at character {name}.")
    if kind == "value_error":
        return problem(422, str(error["ctx"]["error"]))
    if kind == "string_unicode":
        return problem(422, "A string holds half of a surrogate pair. Remove it.")
    if not name and kind != "extra_forbidden":
        return problem(422, 'The body must be a JSON object, such as {"text": "..."}.')
    if name not in model.model_fields:
        return problem(
            422, f"There is no field {name[:100]!r}. Use {', '.join(model.model_fields)}."
        )
    advice = model.model_fields[name].description or error.get("ctx", {}).get("expected")
    fault = "missing" if kind == "missing" else "wrong"
    return problem(422, f"The field {name} is {fault}. Use {advice}.")
