"""Where model calls go, and whether a local server stands there."""

from __future__ import annotations

import asyncio
import weakref
from dataclasses import dataclass

import anthropic
import httpx2

from agent.config import Config

TIMEOUT_SECONDS = 180
# A local server may read a long prompt for many minutes before it writes anything.
LOCAL_TIMEOUT_SECONDS = 1_200

_local_servers: dict[str, bool] = {}
_clients: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Endpoint, anthropic.AsyncAnthropic]] = (
    weakref.WeakKeyDictionary()
)


@dataclass(frozen=True)
class Endpoint:
    """A `local` server gets the compact profile: a short prompt, a handful of tools, no extras, and no charge.

    `key_setting` names the setting that `key` came from. `timeout` is how many seconds the model may write nothing.
    """

    url: str
    local: bool
    key: str
    key_setting: str
    workspace_id: str
    timeout: float

    def __repr__(self) -> str:
        return f"Endpoint(local={self.local})"

    @property
    def host(self) -> str:
        return httpx2.URL(self.url).netloc.decode()

    def client(self) -> anthropic.AsyncAnthropic:
        clients = _clients.setdefault(asyncio.get_running_loop(), {})
        if self not in clients:
            # llama.cpp drops idle connections without a word.
            limits = httpx2.Limits(max_connections=1000, max_keepalive_connections=0 if self.local else 100)
            clients[self] = anthropic.AsyncAnthropic(
                api_key=self.key,
                base_url=self.url,
                max_retries=0,
                default_headers={"anthropic-workspace-id": self.workspace_id} if self.workspace_id else None,
                timeout=httpx2.Timeout(None, connect=10),
                http_client=anthropic.DefaultAsyncHttpxClient(limits=limits),
            )
        return clients[self]


async def find_endpoint(config: Config) -> Endpoint:
    local = config.profile == "compact"
    if config.profile == "auto" and config.base_url:
        local = await _is_local_server(config.base_url)
    # The SDK sends a key and a token in the same header, and prefers the key too.
    secret = config.api_key or config.auth_token
    return Endpoint(
        url=config.base_url or "https://api.anthropic.com",
        local=local,
        key=secret.get_secret_value().strip() if secret else "none",
        key_setting="ANTHROPIC_AUTH_TOKEN" if config.auth_token and not config.api_key else "ANTHROPIC_API_KEY",
        workspace_id=config.workspace_id.strip(),
        timeout=config.model_timeout or (LOCAL_TIMEOUT_SECONDS if local else TIMEOUT_SECONDS),
    )


async def _is_local_server(url: str) -> bool:
    """llama.cpp names itself in a header, and Ollama on its front page."""
    if url not in _local_servers:
        try:
            async with httpx2.AsyncClient(timeout=3) as client:
                front = await client.get(url)
        except (httpx2.HTTPError, httpx2.InvalidURL):
            return False
        _local_servers[url] = "llama.cpp" in front.headers.get("server", "") or front.text.startswith("Ollama")
    return _local_servers[url]
