from django.urls import path

from agent.web.schedules import inbox, pages

urlpatterns = [
    path("schedules/", pages.index, name="schedules"),
    path("schedules/new/", pages.edit, name="new_schedule"),
    path("schedules/<uuid:schedule_id>/", pages.edit, name="edit_schedule"),
    path("schedules/<uuid:schedule_id>/status/", pages.status, name="schedule_status"),
    path("schedules/<uuid:schedule_id>/run/", pages.run_now, name="run_schedule"),
    path("schedules/<uuid:schedule_id>/pause/", pages.pause, name="pause_schedule"),
    path("schedules/<uuid:schedule_id>/resume/", pages.resume, name="resume_schedule"),
    path("schedules/<uuid:schedule_id>/delete/", pages.delete, name="delete_schedule"),
    path("inbox/", inbox.index, name="inbox"),
    path("inbox/read/", inbox.mark_read, name="read_inbox"),
    path("inbox/<int:entry_id>/", inbox.open_entry, name="inbox_entry"),
]
