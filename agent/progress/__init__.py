"""The log of what a run is doing, which pages and the command line follow."""
