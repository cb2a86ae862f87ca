"""Views, sockets and the admins' dashboard."""
