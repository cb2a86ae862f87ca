from django.urls import path

from agent.web import filings
from agent.web.companies import finding, pages

urlpatterns = [
    path("companies/", finding.search, name="companies"),
    path("companies/<str:symbol>/", pages.page, name="company"),
    path("companies/<str:symbol>/<slug:view>/", pages.page, name="company_view"),
    path("companies/<str:symbol>/panels/<slug:name>/", pages.panel, name="company_panel"),
    path("companies/<str:symbol>/panels/<slug:name>.xlsx", pages.workbook, name="company_workbook"),
    path("filing/", filings.show, name="sec_filing"),
]
