"""Logging in, signing up and following a link, each from a new client."""

import re

from django.test import Client

from tests.support.accounts import browser_of
from tests.support.site import PASSWORD

NEW = "seven quiet herons at dusk"


def log_in(name, password, **options):
    return Client().post("/accounts/login/", {"login": name, "password": password}, **options)


def sign_up(url, name, password=PASSWORD):
    return Client().post(url, {"username": name, "password1": password, "password2": password})


def link_in(text):
    return re.search(r"https?://[^\s<\"]+/accounts/[^\s<\"]+", text)[0]


def invite(admin, **form):
    return link_in(browser_of(admin).post("/admin/invitations/", form).text)


def resets_password(link):
    client = Client()
    page = client.get(link, follow=True)
    if "or has expired" in page.text:
        return False
    return client.post(page.redirect_chain[-1][0], {"password1": NEW, "password2": NEW}).url == "/"
