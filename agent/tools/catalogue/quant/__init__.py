"""Tools for the routines in sandbox.quant. See docs/methods.md."""
