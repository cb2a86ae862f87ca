from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import SessionMiddlewareStack
from django.core.asgi import get_asgi_application

from vquant.startup import setup_django

setup_django()

from agent.web.urls import sockets  # noqa: E402
from vquant.guards import limit_body, same_origin_only  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": limit_body(get_asgi_application()),
        "websocket": same_origin_only(SessionMiddlewareStack(URLRouter(sockets))),
    }
)
