"""A user with no browser: plain requests, and a run's socket that reconnects as a page's does."""

import asyncio
import re
from dataclasses import dataclass, field

import httpx2
import websockets

from tests.support.site import PASSWORD


@dataclass
class Watched:
    frames: list = field(default_factory=list)
    connections: int = 0
    finished: bool = False


class Visitor:
    """`sites` are web processes of one installation. Requests go to the first."""

    def __init__(self, *sites, cookies=None):
        self.sites = sites
        self.http = httpx2.Client(base_url=sites[0].url, timeout=120, trust_env=False, verify=False)
        for name, value in (cookies or {}).items():
            self.http.cookies.set(name, value, domain="127.0.0.1")

    def post(self, path, files=None, **form):
        token = {"csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        return self.http.post(path, data=form | token, files=files)

    def create_admin(self):
        self.http.get(link := self.sites[0].setup_link)
        assert self.post(link, username="admin", password1=PASSWORD, password2=PASSWORD).status_code == 302
        return self

    def ask(self, question, files=None):
        """Returns the session's path and the run's id."""
        session = self.post("/ask/", files, question=question).headers["location"]
        return session, re.search(r"/runs/([0-9a-f-]{36})/", self.http.get(session).text)[1]

    async def watch(self, run_id, watched=None):
        watched = watched or Watched()
        cookie = {"Cookie": f"sessionid={self.http.cookies['sessionid']}"}
        while not watched.finished:
            site = self.sites[watched.connections % len(self.sites)]
            watched.connections += 1
            address = f"ws://127.0.0.1:{site.port}/ws/runs/{run_id}/"
            options = {"origin": site.url, "additional_headers": cookie, "proxy": None, "open_timeout": 120}
            try:
                async with websockets.connect(address, max_size=None, ping_interval=None, **options) as socket:
                    async for frame in socket:
                        watched.frames.append(frame)
                watched.finished = socket.close_code == 1000
            except (OSError, websockets.WebSocketException):
                await asyncio.sleep(0.2)
        return watched
