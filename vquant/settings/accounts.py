"""Who may log in, and how."""

from typing import Literal

import environ
from pydantic import field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class AccountsConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VQUANT_", env_ignore_empty=True, hide_input_in_errors=True)

    signup: Literal["closed", "open"] = "closed"
    email_url: str = ""
    email_from: str = "vquant@localhost"

    @field_validator("email_url")
    @classmethod
    def _names_a_mail_server(cls, url: str) -> str:
        if url and not url.startswith(("smtp://", "smtp+tls://", "smtp+ssl://")):
            raise ValueError("it must start with smtp://, smtp+tls:// or smtp+ssl://")
        return url


_config = AccountsConfig()

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
SIGNUP_OPEN = _config.signup == "open"

ACCOUNT_ADAPTER = "vquant.accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[VQuant] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "vquant.accounts.models.PasswordLinkTokens"
# A whole office can share one address, so the limit that guards a password is the one for each name.
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "login_failed": "30/m/ip,5/5m/key", "signup": "60/m/ip"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]

HAS_MAIL_SERVER = bool(_config.email_url)
DEFAULT_FROM_EMAIL = _config.email_from
EMAIL_TIMEOUT = 10
if HAS_MAIL_SERVER:
    _mail = environ.Env.email_url_config(_config.email_url)
    globals().update({name: value for name, value in _mail.items() if name.startswith("EMAIL_") and value})
