from __future__ import annotations

import click

from vquant.startup import migrate, setup_django


@click.command("recover")
@click.argument("username")
@click.option("--admin", is_flag=True, help="Also reactivate the account and make it an admin.")
def command(username: str, admin: bool) -> None:
    """Print a one-time link that sets a user's password. It starts with VQUANT_URL, where that is set."""
    setup_django()
    from django.conf import settings
    from django.contrib.auth.models import User

    from vquant.accounts import membership

    migrate()
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        admins = ", ".join(User.objects.filter(is_staff=True).values_list("username", flat=True))
        hint = f"The admins are: {admins}." if admins else "`vquant serve` prints the link that creates the first."
        raise click.ClickException(f"There is no user named {username}. {hint}")
    if admin:
        membership.reactivate(user)
        membership.promote(user)
    elif not user.is_active:
        raise click.ClickException(f"{user.username} is deactivated. An admin can undo that, and so does --admin.")
    click.echo((settings.PUBLIC_URL or "http://127.0.0.1:8000") + membership.reset_path(user))
