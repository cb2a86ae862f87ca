from django.urls import path

from agent.web.alerts import views

urlpatterns = [
    path("schedules/alerts/new/", views.new, name="new_alert"),
    path("schedules/alerts/<uuid:alert_id>/delete/", views.delete, name="delete_alert"),
    path("runs/<uuid:run_id>/alert/", views.on_number, name="number_alert"),
]
