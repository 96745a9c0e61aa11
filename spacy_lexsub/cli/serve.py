from contextlib import suppress
from typing import Annotated

import typer
from typer import Option

from .options import PipelineOptions


def serve(
    options: PipelineOptions,
    host: Annotated[str, Option(help="Address to listen on")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="Port, or 0 for any free one")] = 8765,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that clients use for it")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A site whose pages may call it, or *")
    ] = None,
) -> None:
    """Serve substitutes over HTTP, with a playground."""
    try:
        from ..server.app import check_access, make_app
        from ..server.listening import address_of, listen, server_for
    except ModuleNotFoundError as error:
        raise ImportError(
            f'The server needs {error.name}. Run: pip install "spacy_lexsub[server]"'
        ) from error

    hosts, origins = [host, *(allow_host or ())], allow_origin or []
    check_access(hosts, origins)
    # Before the model loads, so that a port in use is told at once.
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        server = server_for(make_app(options.load(), hosts, origins))
        typer.echo(f"Ready at {address_of(listener)} (Ctrl+C stops it)")
        server.run([listener])
