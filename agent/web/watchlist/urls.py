from django.urls import path

from agent.web.watchlist import views

urlpatterns = [
    path("watchlist/", views.show, name="watchlist"),
    path("watchlist/add/", views.add, name="watch"),
    path("watchlist/<str:symbol>/thesis/", views.thesis, name="save_thesis"),
    path("watchlist/<str:symbol>/remove/", views.remove, name="unwatch"),
    path("watchlist/<str:symbol>/parts/<slug:name>/", views.part, name="watchlist_part"),
]
