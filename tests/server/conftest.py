import threading
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from tests.browser import reader  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def extras(needs):
    names = ("fastapi", "uvicorn", "httpx", "schemathesis")
    needs(all(map(find_spec, names)), "the server and dev extras")


@pytest.fixture(scope="session")
def served(tiny_nlp):
    return tiny_nlp(preset="fast", top_k=5)


@pytest.fixture(scope="session")
def app(served):
    from spacy_lexsub.server.app import make_app

    return make_app(served, hosts=["writer.test"], origins=["http://editor.test"])


@pytest.fixture(scope="session")
def serving(app):
    """Runs the real server on loopback, and gives its address."""
    from spacy_lexsub.server.listening import address_of, listen, server_for

    @contextmanager
    def run(port=0):
        with listen("127.0.0.1", port) as listener:
            server, address = server_for(app), address_of(listener)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield address
            finally:
                server.should_exit = True
                thread.join()

    return run


@pytest.fixture(scope="session")
def address(serving):
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def client(address):
    import httpx

    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture(scope="session")
def ask(client):
    def post(text, route="/suggest", **fields):
        response = client.post(route, json={"text": text, **fields})
        assert response.status_code == 200, response.text
        return response.json()

    return post
