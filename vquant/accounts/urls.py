from allauth.account import views
from django.urls import path, re_path

from agent.web.dashboard.urls import admin_path
from vquant.accounts import entrance, links, own, settings_page, users
from vquant.accounts.first_admin import first_admin

urlpatterns = [
    path("", own.account, name="account"),
    path("spending/", own.own_spending, name="spending"),
    path("email/", own.change_email, name="change_email"),
    path("export/", own.export, name="export_account"),
    path("delete/", own.delete, name="delete_account"),
    path("setup/<str:token>/", first_admin, name="first_admin"),
    path("join/<slug:token>/", entrance.Join.as_view(), name="join"),
    path("signup/", views.signup, name="account_signup"),
    path("login/", entrance.Login.as_view(), name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("password/change/", views.password_change, name="account_change_password"),
    path("password/reset/", entrance.password_reset, name="account_reset_password"),
    path("password/reset/sent/", views.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        entrance.SetPassword.as_view(),
        name="account_reset_password_from_key",
    ),
]

admin_urlpatterns = [
    admin_path("settings/", settings_page.page, "admin_settings"),
    admin_path("settings/logo.png", settings_page.logo, "admin_logo"),
    admin_path("users/", users.index, "admin_users"),
    admin_path("users/<int:user_id>/", users.show, "admin_user"),
    admin_path("users/<int:user_id>/change/", users.change, "admin_change_user"),
    admin_path("users/<int:user_id>/password-link/", links.reset_link, "admin_reset_link"),
    admin_path("password-links/", links.password_links, "admin_password_links"),
    admin_path("password-links/<int:user_id>/withdraw/", links.withdraw_password_link, "admin_withdraw_password_link"),
    admin_path("invitations/", links.invitations, "admin_invitations"),
    admin_path("invitations/<int:invitation_id>/withdraw/", links.withdraw_invitation, "admin_withdraw_invitation"),
]
