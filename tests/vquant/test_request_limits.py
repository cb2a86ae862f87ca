import asyncio
import http.client
import io
import itertools

import pytest
import websockets

from tests.support.site import Site
from tests.support.visitor import Visitor

MEGABYTE = b"x" * 1_000_000
HTMX = {"HX-Request": "true"}


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    """With no worker, so that a question stays open."""
    with Site(tmp_path_factory.mktemp("limits"), "--no-worker", VQUANT_PROVIDERS="sample") as site:
        yield Visitor(site).create_admin()


def answer_before_the_end(site, headers, pieces=()):
    """The body is never finished, so a server that waits for all of it never answers."""
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=20)
    connection.putrequest("POST", "/ask/")
    for header in headers.items():
        connection.putheader(*header)
    connection.endheaders()
    for piece in pieces:
        connection.send(b"%x\r\n%s\r\n" % (len(piece), piece))
    reply = connection.getresponse()
    said = reply.status, reply.read().decode()
    connection.close()
    return said


@pytest.mark.parametrize("cookie", ["", "sessionid=00000000000000000000000000000000"])
@pytest.mark.parametrize(
    ("length", "pieces"), [({"Content-Length": "1000000"}, []), ({"Transfer-Encoding": "chunked"}, [MEGABYTE])]
)
def test_a_stranger_may_send_little(admin, cookie, length, pieces):
    status, text = answer_before_the_end(admin.sites[0], {"Cookie": cookie} | length, pieces)
    assert status == 413 and "Log in" in text


@pytest.mark.parametrize(
    ("length", "count"), [({"Content-Length": "150000000"}, 0), ({"Transfer-Encoding": "chunked"}, 101)]
)
def test_a_user_is_refused_at_the_limit(admin, length, count):
    cookie = {"Cookie": f"sessionid={admin.http.cookies['sessionid']}"}
    status, text = answer_before_the_end(admin.sites[0], cookie | length, itertools.repeat(MEGABYTE, count))
    assert (status, text) == (413, "The files are too large together: the limit is 100 MB.")


def test_a_user_may_send_more_than_a_stranger(admin):
    session, _ = admin.ask("Read this", {"files": ("notes.md", b"one two three\n" * 100_000)})
    assert "notes.md" in admin.http.get(session).text


@pytest.mark.parametrize("headers", [HTMX, {}])
@pytest.mark.parametrize(
    ("question", "count", "sentence"), [(3, 1, "A question can have 20,000 characters"), (0, 101, "at most 10 files")]
)
def test_a_form_past_djangos_limits_gets_a_sentence(admin, headers, question, count, sentence):
    form = {"question": "x" * 1_000_000 * question, "csrfmiddlewaretoken": admin.http.cookies["csrftoken"]}
    files = [("files", (f"{n}.txt", io.BytesIO(b"word"))) for n in range(count)]
    reply = admin.http.post("/ask/", data=form, files=files, headers=headers)
    assert reply.status_code == 400 and sentence in reply.text
    assert reply.headers["content-type"].startswith("text/plain" if headers else "text/html")


async def test_a_large_message_closes_the_socket(admin):
    site, (_, run_id) = admin.sites[0], admin.ask("Go")
    cookie = {"Cookie": f"sessionid={admin.http.cookies['sessionid']}"}
    address = f"ws://127.0.0.1:{site.port}/ws/runs/{run_id}/"
    async with websockets.connect(address, origin=site.url, additional_headers=cookie, proxy=None) as socket:
        await socket.recv()
        await socket.send("x" * 10_000)
        with pytest.raises(websockets.ConnectionClosedError) as closed:
            await asyncio.wait_for(socket.recv(), 20)
    assert closed.value.rcvd.code == websockets.CloseCode.MESSAGE_TOO_BIG


def test_a_port_in_use_is_named(admin, home):
    second = Site(home, "--no-worker")
    second.port = admin.sites[0].port
    with pytest.raises(AssertionError, match="Is it in use"):
        second.start()
