"""What runs inside a job. Nothing here guards the host: the code that it runs can replace any of it."""
