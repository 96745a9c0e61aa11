"""Who may ask, how much, and what is logged."""

import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

BODY = {"text": "The old house.", "offset": 5}


@pytest.mark.parametrize(
    "headers, status",
    [
        ({"Host": "localhost:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "Writer.test", "Origin": "https://writer.test"}, 200),
        ({"Host": "localhost.other.test"}, 400),
        ({"Host": "192.0.2.1"}, 400),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_hosts_and_origins(headers, status, client):
    response = client.post("/suggest", json=BODY, headers=headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers


def test_an_allowed_origin_may_read_answers_and_refusals(client):
    origin = {"Origin": "http://editor.test"}
    asks = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    responses = [
        client.options("/suggest", headers=origin | asks),
        client.post("/suggest", json=BODY, headers=origin),
        client.post("/suggest", content="text", headers=origin),
    ]
    assert [each.status_code for each in responses] == [200, 200, 415]
    assert {each.headers["access-control-allow-origin"] for each in responses} == {origin["Origin"]}


@pytest.mark.parametrize(("site", "status"), [("editor", 200), ("other", 400)])
def test_only_an_allowed_origin_may_call_from_a_public_network(client, site, status):
    asks = {
        "Origin": f"http://{site}.test",
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Private-Network": "true",
    }
    response = client.options("/suggest", headers=asks)
    assert response.status_code == status
    assert ("access-control-allow-origin" in response.headers) == (status == 200)


def test_another_servers_setting_is_not_read(app, monkeypatch):
    from spacy_lexsub.server.listening import server_for

    monkeypatch.setenv("WEB_CONCURRENCY", "")
    assert server_for(app).config.workers == 1


def connect(client):
    return closing(http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=60))


def test_a_large_body_is_refused_before_it_is_sent(client):
    headers = {"Content-Type": "application/json"}
    with connect(client) as connection:
        connection.request("POST", "/suggest", headers=headers | {"Content-Length": "4000001"})
        response = connection.getresponse()
        assert response.status == 413 and b"4,000,000" in response.read()
    unannounced = (b" " * 100_000 for _ in range(41))
    assert client.post("/suggest", content=unannounced, headers=headers).status_code == 413


def test_a_full_queue_says_so_and_recovers(client, monkeypatch):
    from spacy_lexsub.server.answers import Answers
    from spacy_lexsub.server.turns import MOST_WAITING

    started, go, suggest = threading.Event(), threading.Event(), Answers.suggest
    monkeypatch.setitem(MOST_WAITING, "/suggest", 1)
    monkeypatch.setattr(Answers, "suggest", lambda *a: started.set() or go.wait(60) and suggest(*a))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(client.post, "/suggest", json=BODY)
        assert started.wait(60)
        refused, health = client.post("/suggest", json=BODY), client.get("/health")
        go.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert health.status_code == first.result().status_code == 200
    assert client.post("/suggest", json=BODY).status_code == 200


def test_a_long_annotation_lets_words_in_and_ends_when_its_client_goes(client, ask, monkeypatch):
    from spacy_lexsub.server.answers import Answers
    from spacy_lexsub.server.turns import MOST_WAITING

    started, done = threading.Event(), []

    def slowly(self, spans, request):
        started.set()
        threading.Event().wait(0.05 * len(spans))
        done.extend(span.start for span in spans)
        return [[] for _ in spans]

    monkeypatch.setattr(Answers, "substitutes", slowly)
    monkeypatch.setitem(MOST_WAITING, "/annotate", 1)
    with connect(client) as connection:
        body = json.dumps({"text": "old house " * 300})
        connection.request("POST", "/annotate", body, {"Content-Type": "application/json"})
        assert started.wait(60)
        assert ask(**BODY)["substitutes"]
        assert client.post("/annotate", json={"text": ""}).status_code == 503
    deadline = time.monotonic() + 20
    while client.post("/annotate", json={"text": ""}).status_code == 503:
        assert time.monotonic() < deadline, "the request has kept its place in the queue"
        time.sleep(0.1)
    assert 0 < len(done) < 600


def test_the_log_holds_no_text_even_after_a_failure(client, monkeypatch, caplog, capfd):
    from spacy_lexsub.server.answers import Answers

    def fail(self, request):
        raise KeyError(request.text)

    text = "confidential"
    assert client.get(f"/suggest?text={text}").status_code == 405
    monkeypatch.setattr(Answers, "suggest", fail)
    assert client.post("/suggest", json={"text": text, "offset": 0}).status_code == 500
    logged = caplog.text + "".join(capfd.readouterr())
    assert "KeyError" in logged and text not in logged


def test_the_command_listens_on_loopback(cli, tiny_model, monkeypatch):
    bound = []
    monkeypatch.setattr("uvicorn.Server.run", lambda _, found: bound.extend(found[0].getsockname()))
    result = cli("serve", "--port", 0, "--model", tiny_model(), "--preset", "paper")
    assert bound[0] == "127.0.0.1" and f"http://127.0.0.1:{bound[1]} " in result.output


def test_the_command_explains_what_it_cannot_do(cli, client):
    assert "another --host or --port" in cli("serve", "--port", client.base_url.port, code=1).output
    assert "no path" in cli("serve", "--allow-origin", "http://editor.test/", code=1).output
    assert "no port" in cli("serve", "--allow-host", "writer.test:80", code=1).output
