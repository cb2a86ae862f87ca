"""The layers that confine a job. Imported only on Linux, and never by the web process."""
