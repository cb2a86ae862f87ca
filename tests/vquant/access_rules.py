"""Who may use each route and socket. A route that is not listed here fails test_access.py."""

from dataclasses import dataclass, field

ANYONE = ("stranger", "other", "owner", "admin")
USERS = ("other", "owner", "admin")
OWNER = ("owner",)
ADMIN = ("admin",)
NOBODY = ()


@dataclass(frozen=True)
class Rule:
    """Those `allowed` get one of `statuses`. A stranger is sent to log in, and the rest are told there is no page."""

    allowed: tuple
    method: str = "GET"
    statuses: tuple = (200,)
    data: dict = field(default_factory=dict)
    arguments: dict = field(default_factory=dict)
    shows_report: bool = False
    needs_forecast: bool = False


def post(allowed, status=302, **data):
    return Rule(allowed, "POST", (status,), data)


# Those who have no need of the page are sent on.
ENTRANCE = Rule(ANYONE, statuses=(200, 302))
QUESTION = {"question": "What is it worth?"}
POSITION = {"symbol": "AMZN", "day": "2020-01-02", "quantity": "1", "currency": "USD"}

ROUTES = {
    "healthz": Rule(ANYONE),
    # Accounts
    "first_admin": Rule(ANYONE, statuses=(404,)),
    "join": ENTRANCE,
    "account_signup": ENTRANCE,
    "account_login": ENTRANCE,
    "account_logout": ENTRANCE,
    "account_inactive": Rule(ANYONE),
    "account_reset_password": Rule(ANYONE),
    "account_reset_password_done": Rule(ANYONE),
    "account_reset_password_from_key": Rule(ANYONE),
    "account_change_password": Rule(USERS),
    "account": Rule(USERS),
    "spending": Rule(USERS),
    "change_email": Rule(USERS),
    "export_account": post(USERS, 200),
    "delete_account": Rule(USERS),
    # Sessions and runs
    "home": Rule(USERS),
    "ask": post(USERS, **QUESTION),
    "sessions": Rule(USERS),
    "session": Rule(OWNER),
    "follow_up": post(OWNER, **QUESTION),
    "stop": post(OWNER, 204),
    "rename": post(OWNER, title="Renamed"),
    "delete": post(OWNER),
    "evidence": Rule(OWNER),
    "figure": Rule(OWNER),
    "file": Rule(OWNER),
    "earlier_run": Rule(OWNER),
    "source_cards": Rule(OWNER),
    "filing": Rule(OWNER, statuses=(404,)),
    "retry": post(OWNER),
    "continue": post(OWNER),
    "mend": post(OWNER),
    "refresh": post(OWNER),
    "refreshed": Rule(OWNER),
    "update_report": post(OWNER),
    "versions": Rule(OWNER),
    "bundle": Rule(OWNER),
    "export": Rule(OWNER, "POST", arguments={"format": "xlsx"}),
    # A forecast's cases
    "cases": Rule(OWNER, needs_forecast=True),
    "edit_case": Rule(OWNER, "POST", data={"revenue_growth": "8"}, needs_forecast=True),
    "save_case": Rule(OWNER, "POST", data={"revenue_growth": "8"}, needs_forecast=True),
    "case_workbook": Rule(OWNER, needs_forecast=True),
    # Companies
    "companies": Rule(USERS),
    "company": Rule(USERS, arguments={"symbol": "NVDA"}),
    "company_view": Rule(USERS, arguments={"symbol": "NVDA", "view": "financials"}),
    "company_panel": Rule(USERS, arguments={"symbol": "NVDA", "name": "prices"}),
    # The sample data has no statements and no filings, and these say so.
    "company_workbook": Rule(USERS, statuses=(422,), arguments={"symbol": "NVDA", "name": "statement"}),
    "sec_filing": Rule(USERS, statuses=(404,)),
    # The watchlist
    "watchlist": Rule(USERS),
    "watch": post(USERS, companies="MSFT"),
    "watchlist_part": Rule(USERS, arguments={"symbol": "NVDA", "name": "quote"}),
    "save_thesis": Rule(OWNER, "POST", (302,), {"thesis": "New", "replacing": "Takeover"}, {"symbol": "NVDA"}),
    # Each user removes from their own list.
    "unwatch": Rule(USERS, "POST", (302,), arguments={"symbol": "NVDA"}),
    # Schedules and the inbox
    "schedules": Rule(USERS),
    "new_schedule": Rule(USERS),
    "edit_schedule": Rule(OWNER, data={"task": "question", "question": "Mine", "repeat": "filing", "symbols": "A"}),
    "schedule_status": Rule(OWNER),
    "run_schedule": post(OWNER),
    "pause_schedule": post(OWNER),
    "resume_schedule": post(OWNER),
    "delete_schedule": post(OWNER),
    "inbox": Rule(USERS),
    "read_inbox": post(USERS, newest="999"),
    "inbox_entry": Rule(OWNER, statuses=(302,)),
    "admin_schedules": Rule(ADMIN),
    "admin_pause_schedule": post(ADMIN),
    # Alerts
    "new_alert": Rule(USERS, data={"symbol": "NVDA", "kind": "move", "percent": "5"}),
    "number_alert": Rule(OWNER),
    "delete_alert": post(OWNER),
    "decide_proposal": post(OWNER, decision="confirm"),
    # Portfolios
    "portfolios": Rule(USERS),
    "portfolio_preview": Rule(OWNER, data={"name": "Taken"}),
    "portfolio": Rule(OWNER),
    "portfolio_view": Rule(OWNER, arguments={"view": "rebalance"}),
    "portfolio_panel": Rule(OWNER, arguments={"name": "holdings"}),
    "portfolio_panel_csv": Rule(OWNER, arguments={"name": "holdings"}),
    "portfolio_csv": Rule(OWNER),
    "portfolio_lines": Rule(OWNER),
    "add_portfolio_line": Rule(OWNER, data=POSITION),
    "edit_portfolio_line": Rule(OWNER, data=POSITION),
    "delete_portfolio_line": post(OWNER),
    "portfolio_imports": Rule(OWNER, data={"typed": "NVDA 1"}),
    "undo_import": post(OWNER),
    "dismiss_import_warnings": post(OWNER),
    "portfolio_settings": Rule(OWNER, data={"name": "Taken", "currency": "EUR"}),
    "portfolio_targets": post(OWNER, targets="NVDA 100"),
    "delete_portfolio": post(OWNER),
    # Sharing
    "publish": Rule(OWNER),
    "share_preview": post(OWNER, 200),
    "share": Rule(ANYONE, shows_report=True),
    "share_figure": Rule(ANYONE, arguments={"name": "E1-1.png"}),
    "share_pdf": Rule(ANYONE, shows_report=True),
    "share_continue": Rule(USERS, shows_report=True),
    "gallery": Rule(ANYONE),
    "shares": Rule(USERS),
    "share_change": post(OWNER, listed="on"),
    "share_revoke": post(OWNER),
    # The dashboard
    "admin": Rule(ADMIN),
    "admin_spending": Rule(ADMIN, arguments={"group": "run"}),
    "admin_calls": Rule(ADMIN),
    "admin_runs": Rule(ADMIN),
    "admin_stop_run": post(ADMIN),
    "admin_active_users": Rule(ADMIN),
    "admin_tools": Rule(ADMIN, arguments={"order": "slowest"}),
    "admin_tool_calls": Rule(ADMIN),
    "admin_providers": Rule(ADMIN),
    "admin_sessions": Rule(ADMIN),
    "admin_remove_session": post(ADMIN),
    "admin_shares": Rule(ADMIN),
    "admin_remove_share": post(ADMIN),
    "admin_remove_share_at_address": post(ADMIN, address="abcdefgh"),
    "admin_budgets": Rule(ADMIN, data={"site": "1"}),
    "admin_settings": Rule(ADMIN, data={"section": "firm", "VQUANT_FIRM": "Taken over"}),
    "admin_logo": Rule(ADMIN),
    "admin_prices": Rule(ADMIN),
    "admin_remove_price": post(ADMIN),
    "admin_users": Rule(ADMIN),
    "admin_user": Rule(ADMIN, data={"limit": "1000"}),
    "admin_change_user": post(ADMIN, change="promote"),
    "admin_reset_link": post(ADMIN, 200),
    "admin_password_links": Rule(ADMIN),
    "admin_withdraw_password_link": post(ADMIN),
    "admin_invitations": Rule(ADMIN, data={"for_admin": "on"}),
    "admin_withdraw_invitation": post(ADMIN),
}

SOCKETS = {"run_socket": OWNER, "no_socket": NOBODY}
