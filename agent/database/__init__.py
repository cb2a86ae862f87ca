"""How runs reach the database: through a few shared threads, and under a lease."""
