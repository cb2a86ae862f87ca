"""A reading of Python code that follows where data goes, without running it.

Data comes from `market`, `evidence`, the `quant` routines and random draws. Where the reading loses track it says
that no data arrived, so that the doubt falls on the side of "assumed".
"""

from __future__ import annotations

import ast
from collections import ChainMap
from typing import TypeAlias

# True where data went in. A dict describes a container by key or position, with None for any other item.
Shape: TypeAlias = "bool | dict[str | int | None, Shape]"

MAX_STEPS = 300_000
_SOURCES = {"market", "evidence", "quant", "random", "default_rng", "RandomState", "rvs"}
_KEEPS_LAYOUT = {"DataFrame", "Series", "array", "copy", "dict", "list", "reset_index", "round", "set_index", "tuple"}
_KEEPS_LAYOUT |= {"sort_values", "to_dict", "tolist"}
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def returned_shape(tree: ast.Module) -> Shape:
    """The shape of what `main()` returns. Raises RecursionError for code too tangled to follow."""
    reader = _Reader()
    reader.block(tree.body)
    return (
        reader.call(reader.functions["main"], [], {})
        if "main" in reader.functions
        else reader.names.get("result", False)
    )


def rests_on_data(shape: Shape) -> bool:
    return shape if isinstance(shape, bool) else any(map(rests_on_data, shape.values()))


def part(shape: Shape, step: str | int) -> Shape:
    if isinstance(shape, bool):
        return shape
    if step in shape:
        return shape[step]
    if isinstance(step, int) and any(isinstance(key, str) for key in shape):
        return shape  # a row of a table that was built by columns
    return shape[None] if None in shape else rests_on_data(shape)


def _join(first: Shape, second: Shape) -> Shape:
    if isinstance(first, dict) and isinstance(second, dict):
        return first if first is second else first | {k: _join(first.get(k, False), v) for k, v in second.items()}
    return True if first is True or second is True else second if first is False else first


def _item(shape: Shape) -> Shape:
    """Any one item of a container."""
    if isinstance(shape, bool):
        return shape
    joined: Shape = False
    for item in shape.values():
        joined = _join(joined, item)
    return joined


def _key(node: ast.expr | None) -> str | int | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str | int) else None


class _Reader:
    def __init__(self) -> None:
        self.names: ChainMap[str, Shape] = ChainMap(dict.fromkeys(_SOURCES, True))
        self.functions: dict[str, _Function] = {}
        self._running: list[_Function] = []
        self._returned: Shape = False
        self._conditional = False
        self._steered_by_data = False
        self._steps = 0

    def call(self, function: _Function, positional: list[Shape], named: dict[str | None, Shape]) -> Shape:
        if function in self._running:
            return any(map(rests_on_data, [*positional, *named.values()]))
        signature = function.args
        parameters = [parameter.arg for parameter in signature.posonlyargs + signature.args]
        local: dict[str, Shape] = dict.fromkeys(parameters, rests_on_data(named.get(None, False)))
        local |= zip(parameters[::-1], map(self.value, signature.defaults[::-1]), strict=False)
        local |= zip(parameters, positional, strict=False)
        local |= {name: shape for name, shape in named.items() if name}
        for rest in filter(None, (signature.vararg, signature.kwarg)):
            local[rest.arg] = any(map(rests_on_data, [*positional, *named.values()]))
        saved = self.names, self._returned, self._conditional, self._steered_by_data
        self.names, self._returned = self.names.new_child(local), False
        self._conditional = self._steered_by_data = False
        self._running.append(function)
        self.block(function.body)
        self._running.pop()
        returned = self._returned
        self.names, self._returned, self._conditional, self._steered_by_data = saved
        return returned

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _branch(self, statements: list[ast.stmt], steered: bool = False) -> None:
        saved = self._conditional, self._steered_by_data
        self._conditional, self._steered_by_data = True, self._steered_by_data or steered
        self.block(statements)
        self._conditional, self._steered_by_data = saved

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.functions[node.name] = node
            case ast.ClassDef():
                self.names[node.name] = self._mentions_data(node)
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    path = f"{getattr(node, 'module', '')}.{alias.name}".split(".")
                    self.names[alias.asname or alias.name] = not _SOURCES.isdisjoint(path)
            case ast.Assign(targets=targets, value=value):
                shape = self.value(value)
                for target in targets:
                    self._assign(target, shape)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self.value(value))
            case ast.AugAssign(target=target, value=value):
                # A tally that data steers, such as a count of days that fell, is a finding.
                self._assign(target, _join(self.value(target), self._steered_by_data or self.value(value)))
            case ast.Return(value=ast.expr() as value):
                self._returned = _join(self._returned, self.value(value))
            case ast.For(target=target, iter=items) | ast.AsyncFor(target=target, iter=items):
                item = self._each(items)
                self._assign(target, item)
                self._branch(node.body * 2 + node.orelse, rests_on_data(item))
            case ast.While(test=test):
                for _ in range(2):
                    self._branch(node.body + node.orelse, rests_on_data(self.value(test)))
            case ast.If(test=test):
                self._branch(node.body + node.orelse, rests_on_data(self.value(test)))
            case ast.With(items=contexts):
                for context in contexts:
                    self._assign(context.optional_vars, self.value(context.context_expr))
                self.block(node.body)
            case ast.Try():
                self._branch([*node.body, *(s for h in node.handlers for s in h.body), *node.orelse, *node.finalbody])
            case ast.Match(cases=cases):
                self._branch([statement for case in cases for statement in case.body])
            case ast.Expr(value=value):
                self.value(value)

    def _assign(self, target: ast.expr | None, shape: Shape) -> None:
        match target:
            case ast.Name(id=name):
                self.names[name] = _join(self.names.get(name, False), shape) if self._conditional else shape
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                for index, inner in enumerate(targets):
                    self._assign(inner, part(shape, index))
            case ast.Starred(value=inner):
                self._assign(inner, rests_on_data(shape))
            case ast.Subscript(value=owner, slice=index):
                self._store(owner, _key(index), shape)
            case ast.Attribute(value=owner):
                self._store(owner, None, rests_on_data(shape))

    def _store(self, owner: ast.expr, key: str | int | None, shape: Shape) -> None:
        container = self.value(owner)
        if isinstance(container, bool) or isinstance(owner, ast.Attribute):
            container = {None: rests_on_data(container)}
            self._assign(owner, container)
        container[key] = _join(container.get(key, False), shape) if key is None or self._conditional else shape
        if isinstance(owner, ast.Attribute | ast.Subscript) or self._conditional:
            self._assign(owner, container)

    def _each(self, items: ast.expr) -> Shape:
        match items:
            case ast.Call(func=ast.Name(id="zip"), args=arguments):
                return dict(enumerate(map(self._each, arguments)))
            case ast.Call(func=ast.Attribute(value=owner, attr="items")):
                shape = self.value(owner)
                return {0: shape is True, 1: _item(shape)}
        return _item(self.value(items))

    def value(self, node: ast.expr) -> Shape:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise RecursionError
        match node:
            case ast.Name(id=name):
                return (
                    self._mentions_data(self.functions[name]) if name in self.functions else self.names.get(name, False)
                )
            case ast.Attribute(value=owner, attr=name):
                return name in _SOURCES or rests_on_data(self.value(owner))
            case ast.Dict(keys=keys, values=values):
                shape: Shape = {}
                for key, item in zip(keys, map(self.value, values), strict=True):
                    shape = _join(shape, item if key is None and isinstance(item, dict) else {_key(key): item})
                return shape
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return dict(enumerate(map(self.value, items)))
            case ast.Subscript(value=owner, slice=index):
                shape, step = self.value(owner), _key(index)
                return _join(_item(shape), rests_on_data(self.value(index))) if step is None else part(shape, step)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.IfExp(body=first, orelse=second):
                return _join(self.value(first), self.value(second))
            case ast.NamedExpr(target=target, value=value):
                self._assign(target, self.value(value))
                return self.value(target)
            case ast.Yield(value=ast.expr() as value):
                self._returned = _join(self._returned, {None: self.value(value)})
            case ast.BinOp(op=ast.Mult(), left=left, right=right) if 0 in (_key(left), _key(right)):
                return False
            case ast.BinOp(op=ast.BitOr(), left=left, right=right):
                return _join(self.value(left), self.value(right))
            case ast.Call():
                return self._call(node)
        children = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return any([rests_on_data(self.value(child)) for child in children])  # noqa: C419  (each may have effects)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Shape:
        self.names = self.names.new_child()
        filtered = False
        for loop in node.generators:
            self._assign(loop.target, self._each(loop.iter))
            filtered |= any(rests_on_data(self.value(test)) for test in loop.ifs)
        item = self.value(node.value if isinstance(node, ast.DictComp) else node.elt)
        self.names = self.names.parents
        return {None: item or filtered}

    def _call(self, node: ast.Call) -> Shape:
        positional = [self.value(argument) for argument in node.args]
        named = {keyword.arg: self.value(keyword.value) for keyword in node.keywords}
        name = node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")
        if isinstance(node.func, ast.Name) and name in self.functions:
            return self.call(self.functions[name], positional, named)
        given = any(map(rests_on_data, [*positional, *named.values()]))
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        receiver = self.value(owner) if owner else False
        by_name: Shape = {key: shape for key, shape in named.items()}  # noqa: C416  (widens the key's type)
        if name == "dict" and not positional:
            return by_name
        if name in _KEEPS_LAYOUT and isinstance(layout := receiver or next(iter(positional), False), dict):
            return layout
        if owner and name in ("append", "add", "insert", "setdefault") and positional:
            self._store(owner, None, positional[-1] or self._steered_by_data)
        elif owner and name in ("update", "extend"):
            self._assign(owner, _join(receiver, _join(by_name, positional[0] if positional else False)))
        elif isinstance(owner, ast.Name) and name.startswith(("fit", "partial_fit", "train")) and given:
            self._assign(owner, True)
        return given or name in _SOURCES or rests_on_data(receiver if owner else self.value(node.func))

    def _mentions_data(self, definition: ast.AST) -> bool:
        nodes = list(ast.walk(definition))
        self._steps += len(nodes)
        return any(isinstance(node, ast.Name) and rests_on_data(self.names.get(node.id, False)) for node in nodes)
