from typing import Any

from django.urls import path

from agent.web.dashboard import controls, pages, schedules, shares
from agent.web.dashboard.access import View, admins_only


def admin_path(route: str, view: View, name: str) -> Any:
    return path(route, admins_only(view), name=name)


urlpatterns = [
    admin_path("", pages.overview, "admin"),
    admin_path("spending/<slug:group>/", pages.breakdown, "admin_spending"),
    admin_path("calls/", pages.calls, "admin_calls"),
    admin_path("runs/", pages.runs, "admin_runs"),
    admin_path("runs/<uuid:run_id>/stop/", controls.stop_run, "admin_stop_run"),
    admin_path("active-users/", pages.active_users, "admin_active_users"),
    admin_path("tools/<slug:order>/", pages.tools, "admin_tools"),
    admin_path("tool-calls/", pages.tool_calls, "admin_tool_calls"),
    admin_path("providers/", pages.providers, "admin_providers"),
    admin_path("sessions/", pages.sessions, "admin_sessions"),
    admin_path("sessions/<uuid:session_id>/remove/", controls.remove_session, "admin_remove_session"),
    admin_path("schedules/", schedules.index, "admin_schedules"),
    admin_path("schedules/<uuid:schedule_id>/pause/", schedules.pause, "admin_pause_schedule"),
    admin_path("shares/", shares.index, "admin_shares"),
    admin_path("shares/remove/", shares.remove_at_address, "admin_remove_share_at_address"),
    admin_path("shares/<uuid:run_id>/remove/", shares.remove, "admin_remove_share"),
    admin_path("budgets/", controls.budgets, "admin_budgets"),
    admin_path("prices/", controls.prices, "admin_prices"),
    admin_path("prices/<int:price_id>/remove/", controls.remove_price, "admin_remove_price"),
]
