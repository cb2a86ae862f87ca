from django.db import models


class Installation(models.Model):
    """One row. It gives every process the same generated secret key, where the admin has set none."""

    secret_key = models.CharField(max_length=200)


class SavedSetting(models.Model):
    """What an admin saved on the Settings page. The value of a key is encrypted."""

    name = models.CharField(max_length=50, primary_key=True)
    value = models.TextField()
    changed_at = models.DateTimeField(auto_now=True)
