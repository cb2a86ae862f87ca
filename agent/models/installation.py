from django.db import models


class Installation(models.Model):
    """One row. It gives every process the same generated secret key, where the admin has set none."""

    secret_key = models.CharField(max_length=200)
