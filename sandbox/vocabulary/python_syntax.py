"""Parse Python from any thread.

Early releases of Python 3.11 and 3.12 count the depth of a syntax tree in one place for all threads. Two parses at
once then fail at random with a SystemError (CPython's gh-106905), so ours take turns.
"""

# ruff: noqa: TID251
import ast
import threading

_turn = threading.RLock()


def parse_module(code: str | bytes) -> ast.Module:
    with _turn:
        return ast.parse(code)


def parse_expression(code: str) -> ast.expr:
    with _turn:
        return ast.parse(code, mode="eval").body
