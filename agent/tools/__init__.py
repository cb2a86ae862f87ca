"""Every tool: how one is declared, found and run, and the catalogue of them all."""
