import gzip
import logging
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.evidence.result import ToolError
from agent.market import fetch as fetching
from agent.market import transport
from agent.market.config import MarketConfig
from agent.market.errors import NotFound, Unavailable
from agent.market.yahoo import session
from tests.support.market import asked
from tests.support.mirror import Mirror

URL = "https://query2.finance.yahoo.com/v8/finance/chart/ANY"
OK = (200, "text/plain", b"data")
KEY = "0123456789abcdef-key"
either_client = pytest.mark.parametrize("send", [transport.send, session.send], ids=["httpx", "yfinance"])


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(fetching, "BACK_OFF", (0.01, 0.01))


def check(reply):
    if reply.status != 200:
        raise (NotFound if reply.status == 404 else Unavailable)(f"{reply.status}: {reply.body.decode()}")


def get(url=URL, params=None, lifetime=60, **options):
    return fetching.fetch(
        MarketConfig(), "any", url, params, lifetime=lifetime, rate="99/second", check=check, **options
    )


def in_turn(*replies):
    remaining = iter(replies)
    return lambda address: next(remaining)


def slowly(seconds):
    return lambda address: time.sleep(seconds) or OK


def test_a_repeated_request_is_answered_from_the_cache(mirror):
    mirror.override("ANY", "data")
    assert get() == get()
    assert len(mirror.requests) == 1


def test_other_parameters_make_another_request(mirror):
    mirror.script("ANY", lambda address: (200, "text/plain", address[-1].encode()))
    assert [get(params={"page": page}).body for page in (1, 2)] == [b"1", b"2"]


def test_a_reply_past_its_lifetime_is_fetched_again(mirror):
    mirror.script("ANY", in_turn(OK, (200, "text/plain", b"newer")))
    get()
    assert get(lifetime=0).body == b"newer"


def test_one_mirrors_reply_is_not_served_for_another(mirror, monkeypatch):
    mirror.override("ANY", "first")
    get()
    with Mirror() as other:
        other.override("ANY", "second")
        monkeypatch.setenv("VQUANT_DATA_MIRROR", other.url)
        assert get().body == b"second"


def test_identical_requests_in_flight_are_merged(mirror):
    mirror.script("ANY", slowly(0.2))
    with ThreadPoolExecutor(12) as pool:
        assert {reply.body for reply in pool.map(lambda _: get(), range(12))} == {b"data"}
    assert len(mirror.requests) == 1


def test_another_process_waits_for_a_request_in_flight(mirror):
    arrived = threading.Event()
    mirror.script("ANY", lambda address: arrived.set() or slowly(0.4)(address))
    code = (
        "from agent.market.config import MarketConfig; from agent.market.fetch import fetch;"
        f"fetch(MarketConfig(), 'any', '{URL}', lifetime=60, rate='9/second', check=bool)"
    )
    with subprocess.Popen([sys.executable, "-P", "-c", code]):
        assert arrived.wait(60)
        assert get().body == b"data"
    assert len(mirror.requests) == 1


def test_an_error_is_not_cached(mirror):
    mirror.script("ANY", in_turn((403, "text/plain", b"no"), OK))
    with pytest.raises(Unavailable, match="403"):
        get()
    assert get().body == b"data"


@either_client
def test_a_404_is_asked_once_and_remembered(mirror, send):
    mirror.override("ANY", "", 404)
    for _ in range(2):
        with pytest.raises(NotFound):
            get("https://query2.finance.yahoo.com/v7/finance/options/ANY", send=send)
    assert len(asked(mirror, "ANY")) == 1


@either_client
@pytest.mark.parametrize("fault", [(503, "text/plain", b"busy"), None], ids=["503", "hang-up"])
def test_a_passing_fault_is_retried(mirror, send, fault):
    mirror.script("ANY", in_turn(fault, fault, OK))
    assert get(send=send).body == b"data"


def test_retries_end_after_three_tries(mirror):
    mirror.override("ANY", "broken", 500)
    with pytest.raises(Unavailable, match="500"):
        get()
    assert len(mirror.requests) == 3


def test_a_short_retry_after_is_waited_out(mirror):
    mirror.script("ANY", in_turn((429, "text/plain", b"", {"Retry-After": 1}), OK))
    began = time.monotonic()
    assert get().body == b"data"
    assert time.monotonic() - began >= 1


def test_a_long_retry_after_keeps_further_requests_from_the_host(mirror):
    mirror.script("ANY", lambda address: (429, "text/plain", b"slow down", {"Retry-After": 600}))
    for page in (1, 2):
        with pytest.raises(Unavailable, match="slow down"):
            get(params={"page": page})
    assert len(mirror.requests) == 1


def test_an_old_reply_is_marked_stale_when_the_provider_fails(mirror):
    mirror.override("ANY", "data")
    first = get()
    mirror.override("ANY", "broken", 500)
    old = get(lifetime=0)
    assert (old.body, old.retrieved_at, old.stale, first.stale) == (b"data", first.retrieved_at, True, False)


def test_an_old_reply_does_not_hide_not_found(mirror):
    mirror.script("ANY", in_turn(OK, (404, "text/plain", b"gone")))
    get()
    with pytest.raises(NotFound):
        get(lifetime=0)


def test_a_gate_stops_requests_but_not_cached_replies(mirror):
    def closed():
        raise Unavailable("closed")

    mirror.override("ANY", "data")
    get()
    assert get(gate=closed).body == b"data"
    with pytest.raises(Unavailable, match="closed"):
        get(params={"page": 2}, gate=closed)
    assert len(mirror.requests) == 1


@either_client
def test_a_silent_host_times_out_and_is_then_left_alone(mirror, monkeypatch, send):
    for name in ("READ_SECONDS", "SLOW_FAILURE", "CONNECT_SECONDS"):
        monkeypatch.setattr(transport, name, 0.25)
    mirror.script("ANY", slowly(3))
    for page in (1, 2):
        with pytest.raises(Unavailable, match="did not answer in time"):
            get(params={"page": page}, send=send)
    assert len(mirror.requests) == 1


@either_client
def test_the_size_limit_counts_a_reply_once_unpacked(mirror, monkeypatch, send):
    monkeypatch.setattr(transport, "LARGEST_REPLY", 2**20)
    mirror.script("ANY", lambda address: (200, "text/plain", gzip.compress(bytes(2**21)), {"Content-Encoding": "gzip"}))
    with pytest.raises(Unavailable, match="larger than 1 MB"):
        get(send=send)


@either_client
def test_a_redirect_never_leaves_the_mirror(mirror, send):
    with Mirror() as elsewhere:
        mirror.script("ANY", lambda address: (302, "text/plain", b"", {"Location": f"{elsewhere.url}/moved"}))
        with pytest.raises(Unavailable, match="302"):
            get(send=send)
        assert elsewhere.requests == []


def test_a_redirect_within_the_host_is_followed(mirror):
    mirror.script("ANY", lambda address: (301, "text/plain", b"", {"Location": "/moved"}))
    mirror.override(r"^query2\.finance\.yahoo\.com/moved", "data")
    assert get().body == b"data"


def test_a_key_is_sent_but_never_shown_logged_or_stored(mirror, home, monkeypatch, caplog):
    monkeypatch.setenv("FRED_API_KEY", KEY)
    mirror.script("ANY", lambda address: (200, "text/plain", address.encode()))
    with caplog.at_level(logging.DEBUG):
        reply = get(params={"id": "GDP"}, secret_params={"api_key": KEY})
    assert asked(mirror, KEY)
    assert reply.url == f"{URL}?id=GDP"
    assert "chart/ANY" in caplog.text
    assert KEY not in caplog.text + repr(reply)
    assert not [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


@pytest.mark.parametrize("ending", ["/../other", "/%2e%2e/other", "/..", "#rest"])
def test_an_argument_cannot_alter_the_path(mirror, ending):
    with pytest.raises(ToolError, match="alter"):
        get(URL + ending)
    assert mirror.requests == []


@either_client
@pytest.mark.needs("openssl")
def test_an_untrusted_certificate_is_named_as_the_cause(tmp_path, monkeypatch, send):
    pem = tmp_path / "self-signed.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", pem]
    subprocess.run(["openssl", "req", "-x509", *key, "-subj", "/CN=127.0.0.1", "-out", pem], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    server = Mirror()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server, pytest.raises(Unavailable, match="set SSL_CERT_FILE"):
        monkeypatch.setenv("VQUANT_DATA_MIRROR", server.url.replace("http", "https"))
        get(send=send)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("written", "name"), [("Nestlé", "Nestlé"), (r"cut \ud83d", "cut \ud83d")], ids=["whole", "cut"]
)
def test_json_is_read_in_any_of_its_encodings_and_with_half_an_emoji(encoding, written, name):
    body = f'{{"name": "{written}", "cap": 12345678901234567890123, "close": 0.1}}'.encode(encoding)
    assert fetching.Reply(URL, 200, body, "").json() == {"name": name, "cap": 12345678901234567890123, "close": 0.1}
