from allauth.account import views
from django.urls import path

from vquant.accounts.first_admin import first_admin

urlpatterns = [
    path("setup/<str:token>/", first_admin, name="first_admin"),
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("inactive/", views.account_inactive, name="account_inactive"),
]
