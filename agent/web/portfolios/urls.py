from django.urls import path

from agent.web.portfolios import editing, importing, pages

_ONE = "portfolios/<uuid:portfolio_id>/"

urlpatterns = [
    path("portfolios/", importing.home, name="portfolios"),
    path("portfolios/previews/<uuid:preview_id>/", importing.preview, name="portfolio_preview"),
    path(_ONE, pages.page, name="portfolio"),
    path(f"{_ONE}holdings/", editing.lines, name="portfolio_lines"),
    path(f"{_ONE}holdings/new/", editing.line, name="add_portfolio_line"),
    path(f"{_ONE}holdings/<int:line_id>/", editing.line, name="edit_portfolio_line"),
    path(f"{_ONE}holdings/<int:line_id>/delete/", editing.delete_line, name="delete_portfolio_line"),
    path(f"{_ONE}imports/", importing.imports, name="portfolio_imports"),
    path(f"{_ONE}imports/<uuid:import_id>/undo/", importing.undo, name="undo_import"),
    path(f"{_ONE}imports/dismiss/", importing.dismiss, name="dismiss_import_warnings"),
    path(f"{_ONE}settings/", editing.settings, name="portfolio_settings"),
    path(f"{_ONE}targets/", editing.targets, name="portfolio_targets"),
    path(f"{_ONE}delete/", editing.delete, name="delete_portfolio"),
    path(f"{_ONE}download.csv", pages.download, name="portfolio_csv"),
    path(f"{_ONE}panels/<slug:name>/", pages.panel, name="portfolio_panel"),
    path(f"{_ONE}panels/<slug:name>.csv", pages.panel_csv, name="portfolio_panel_csv"),
    path(f"{_ONE}<slug:view>/", pages.page, name="portfolio_view"),
]
