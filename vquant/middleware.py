from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import sync_only_middleware

Handler = Callable[[HttpRequest], HttpResponseBase]


@sync_only_middleware
def in_one_thread(get_response: Handler) -> Handler:
    """Last in the list, it makes Django run the middleware before it synchronously, in one visit to a thread.

    Under ASGI each of them would otherwise cross from the event loop to that thread and back, twice for each request.
    """
    return get_response
