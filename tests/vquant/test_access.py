"""Every route and socket, as a stranger, another user, the owner and an admin."""

import asyncio
from types import SimpleNamespace

import pytest
from channels.testing import WebsocketCommunicator
from django.apps import apps
from django.core.cache import cache
from django.test import Client
from django.urls import URLResolver, get_resolver, path, reverse

from agent import publishing
from agent.evidence.session_store import SessionStore
from agent.models import Alert, Price, SavedSetting
from agent.monitoring import periodic, schedules
from agent.runs import engine
from agent.tools.toolbox import new_context
from agent.web.urls import sockets
from reports.exports.job import Exported
from reports.exports.logo import encode_logo
from tests.support import portfolios
from tests.support.accounts import SCRIPT, SECRET, browser_of, member, research, spend
from tests.support.exports import picture
from tests.vquant.access_rules import ANYONE, ROUTES, SOCKETS
from vquant.accounts import membership
from vquant.accounts.models import Invitation
from vquant.asgi import application

pytestmark = pytest.mark.django_db(transaction=True)


def routes(patterns):
    for pattern in patterns:
        yield from routes(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern]


def without_rule(patterns, rules):
    """A route with no name, or with another's, has no rule of its own."""
    names = [route.name for route in routes(patterns)]
    return [str(r.pattern) for r in routes(patterns) if r.name not in rules or names.count(r.name) > 1]


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setattr(engine, "enqueue", lambda run: None)
    monkeypatch.setattr("reports.sharing.reader.export", lambda *report, **options: Exported(b"%PDF", []))
    cache.clear()
    SavedSetting.objects.create(name="logo", value=encode_logo(picture()))
    users = {role: member(role, admin=role == "admin") for role in ANYONE[1:]}
    run = research(users["owner"])
    spend(users["owner"], "1", run_id=run.id)
    users["owner"].watchlist.create(symbol="NVDA", thesis=SECRET)
    monkeypatch.setattr(periodic, "run_soon", lambda name: None)
    schedule = schedules.create(users["owner"].id, task="question", question=SECRET, repeat="filing", symbols=SECRET)
    portfolio = portfolios.keep(users["owner"], name=SECRET)
    token = Invitation.issue(users["admin"].id)
    rates = dict.fromkeys(("input", "output", "cache_read", "cache_write", "cache_write_1h"), 1)
    arguments = {
        "session_id": run.session_id,
        "run_id": run.id,
        "share_id": publishing.publish(run).id,
        "user_id": users["owner"].id,
        "price_id": Price.objects.create(model="model", **rates).id,
        "invitation_id": Invitation.objects.get().id,
        "alert_id": Alert.objects.create(owner=users["owner"], kind="move", symbol=SECRET, threshold=0.05).id,
        "proposal_id": run.proposals.create(kind="watch", terms={"symbol": "AMD", "thesis": "", "replacing": ""}).id,
        "portfolio_id": portfolio.id,
        "import_id": portfolio.imports.get().id,
        "line_id": portfolio.imports.get().positions.first().id,
        "preview_id": portfolios.read(users["owner"], portfolios.POSITIONS, file=f"{SECRET}.csv").id,
        "token": token,
        "schedule_id": schedule.id,
        "entry_id": users["owner"].inbox.create(key="1", title=SECRET).id,
        "name": "E1",
        "number": 1,
        "uidb36": "1",
        "key": "wrong",
    }
    clients = {"stranger": Client()} | {role: browser_of(user) for role, user in users.items()}
    return SimpleNamespace(users=users, clients=clients, arguments=arguments, run=run)


def address(world, name):
    route = next(route for route in routes(get_resolver().url_patterns) if route.name == name)
    arguments = world.arguments | ROUTES[name].arguments
    return reverse(name, kwargs={key: arguments[key] for key in route.pattern.regex.groupindex})


def everything_stored():
    return {model: list(model.objects.order_by("pk").values()) for model in apps.get_models()}


def test_every_route_and_socket_has_a_rule_and_every_rule_a_route():
    assert without_rule(get_resolver().url_patterns, ROUTES) == []
    assert without_rule(sockets, SOCKETS) == []
    assert {route.name for route in routes([*get_resolver().url_patterns, *sockets])} == {*ROUTES, *SOCKETS}


@pytest.mark.parametrize("name", [None, "new", "home"])
def test_a_new_route_is_noticed(name):
    assert "new/" in without_rule([*get_resolver().url_patterns, path("new/", print, name=name)], ROUTES)


@pytest.mark.parametrize("name", ROUTES)
def test_a_route_keeps_to_its_rule(world, name, request):
    if ROUTES[name].needs_forecast:
        request.getfixturevalue("mirror")
        context = new_context(store=SessionStore(world.run.session_id))
        world.arguments["name"] = context.run("forecast_company", {"symbol": "AAPL", "discount_rate": 0.09}).id
    rule, url, before = ROUTES[name], address(world, name), everything_stored()
    for role in [role for role in ANYONE if role not in rule.allowed]:
        for method in {rule.method, "GET", "POST"}:
            response = getattr(world.clients[role], method.lower())(url, rule.data)
            if role == "stranger":
                assert response.url.startswith(reverse("account_login"))
            else:
                assert response.status_code in ((404,) if method == rule.method else (404, 405)), (role, method)
            assert SECRET.encode() not in response.getvalue()
    assert everything_stored() == before

    if rule.method == "POST":
        forged = Client(enforce_csrf_checks=True)
        forged.cookies = world.clients[rule.allowed[0]].cookies
        assert (forged.post(url, rule.data).status_code, forged.get(url).status_code) == (403, 405)

    for role in rule.allowed:
        response = getattr(world.clients[role], rule.method.lower())(url, rule.data)
        assert response.status_code in rule.statuses, role
        assert not response.get("Location", "").startswith(reverse("account_login"))
        if role != "owner" and not rule.shows_report:
            assert SECRET.encode() not in response.getvalue(), role


def test_no_admin_page_gives_away_a_share_link(world):
    for name in [name for name, rule in ROUTES.items() if name.startswith("admin") and rule.method == "GET"]:
        for query in ({}, {"format": "csv"}):
            text = world.clients["admin"].get(address(world, name), query).getvalue().decode(errors="replace")
            assert world.arguments["share_id"] not in text
            assert SECRET not in text


@pytest.mark.parametrize("name", ["figure", "file", "share_figure"])
def test_a_models_file_cannot_run_script(world, name):
    response = world.clients["owner"].get(address(world, name))
    assert response.getvalue() == SCRIPT
    assert response["Content-Type"] in ("image/png", "application/octet-stream")
    assert response["X-Content-Type-Options"] == "nosniff"
    assert "default-src 'none'" in response["Content-Security-Policy"]
    assert "unsafe-inline" not in response["Content-Security-Policy"]


def socket_of(client, url, origin="http://localhost:8000"):
    cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())
    headers = {"host": "localhost:8000", "cookie": cookies} | ({"origin": origin} if origin else {})
    return WebsocketCommunicator(application, url, [(name.encode(), text.encode()) for name, text in headers.items()])


def connects(*arguments):
    async def attempt():
        socket = socket_of(*arguments)
        accepted, _ = await socket.connect(60)
        await socket.disconnect(timeout=60)
        return accepted

    return asyncio.run(attempt())


@pytest.mark.parametrize("name", SOCKETS)
def test_a_socket_keeps_to_its_rule(world, name):
    pattern = str(next(socket for socket in sockets if socket.name == name).pattern)
    url = "/" + pattern.replace("<uuid:run_id>", str(world.run.id))
    assert tuple(role for role in ANYONE if connects(world.clients[role], url)) == SOCKETS[name]


@pytest.mark.parametrize("origin", [None, "null", "http://localhost:9000", "http://elsewhere.invalid"])
def test_a_socket_refuses_another_origin(world, origin):
    assert not connects(world.clients["owner"], f"/ws/runs/{world.run.id}/", origin)


@pytest.mark.parametrize("cause", ["logout", "deactivation", "password"])
def test_an_open_socket_closes_when_its_user_loses_access(world, cause):
    owner, client = world.users["owner"], world.clients["owner"]
    run = research(owner, status="running")
    owner.set_password("another one altogether")
    shut_out = {
        "logout": lambda: client.post(reverse("account_logout")),
        "deactivation": lambda: membership.deactivate(owner),
        "password": owner.save,
    }

    async def watch():
        socket = socket_of(client, f"/ws/runs/{run.id}/")
        await socket.connect(60)
        assert SECRET in await socket.receive_from(60)
        await asyncio.to_thread(shut_out[cause])
        while (message := await socket.receive_output(60))["type"] != "websocket.close":
            pass
        await socket.disconnect(timeout=60)
        return message["code"]

    assert asyncio.run(watch()) == 4403
