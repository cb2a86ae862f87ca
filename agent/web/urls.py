from typing import Any

from django.urls import path, re_path

from agent.web import actions, evidence, exporting, filings, proposals, refreshing, sessions, sharing
from agent.web.cases import views as cases
from agent.web.consumer import RunConsumer, refuse

urlpatterns = [
    path("", sessions.home, name="home"),
    path("ask/", actions.ask, name="ask"),
    path("sessions/", sessions.search, name="sessions"),
    path("sessions/<uuid:session_id>/", sessions.show, name="session"),
    path("sessions/<uuid:session_id>/ask/", actions.ask, name="follow_up"),
    path("sessions/<uuid:session_id>/stop/", actions.stop, name="stop"),
    path("sessions/<uuid:session_id>/rename/", sessions.rename, name="rename"),
    path("sessions/<uuid:session_id>/delete/", sessions.delete, name="delete"),
    path("sessions/<uuid:session_id>/evidence/<slug:name>/", evidence.show, name="evidence"),
    path("sessions/<uuid:session_id>/evidence/<slug:name>/figures/<int:number>", evidence.figure, name="figure"),
    path("sessions/<uuid:session_id>/evidence/<slug:name>/files/<int:number>", evidence.file, name="file"),
    path("runs/<uuid:run_id>/", sessions.earlier_run, name="earlier_run"),
    path("runs/<uuid:run_id>/source-cards/", sessions.source_cards, name="source_cards"),
    path("sessions/<uuid:session_id>/filing/", filings.show, name="filing"),
    path("runs/<uuid:run_id>/retry/", actions.retry, name="retry"),
    path("runs/<uuid:run_id>/continue/", actions.carry_on, name="continue"),
    path("runs/<uuid:run_id>/mend/", actions.mend, name="mend"),
    path("runs/<uuid:run_id>/refresh/", refreshing.refresh, name="refresh"),
    path("runs/<uuid:run_id>/changes/", refreshing.show, name="refreshed"),
    path("runs/<uuid:run_id>/update/", refreshing.update, name="update_report"),
    path("runs/<uuid:run_id>/versions/", refreshing.versions, name="versions"),
    path("proposals/<uuid:proposal_id>/", proposals.decide, name="decide_proposal"),
    path("runs/<uuid:run_id>/bundle.zip", evidence.bundle, name="bundle"),
    path("runs/<uuid:run_id>/export/<slug:format>/", exporting.export, name="export"),
    path("runs/<uuid:run_id>/models/<slug:name>/", cases.show, name="cases"),
    path("runs/<uuid:run_id>/models/<slug:name>/edit/", cases.edit, name="edit_case"),
    path("runs/<uuid:run_id>/models/<slug:name>/save/", cases.save, name="save_case"),
    path("runs/<uuid:run_id>/models/<slug:name>/workbook.xlsx", cases.workbook, name="case_workbook"),
    path("runs/<uuid:run_id>/share/", sharing.publish, name="publish"),
    path("runs/<uuid:run_id>/share/preview/", sharing.preview, name="share_preview"),
    path("s/<slug:share_id>/continue/", sharing.carry_on, name="share_continue"),
]

_run_socket: Any = RunConsumer.as_asgi()
_no_socket: Any = refuse
sockets = [path("ws/runs/<uuid:run_id>/", _run_socket, name="run_socket"), re_path("", _no_socket, name="no_socket")]
