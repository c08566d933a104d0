"""Change worked solutions and their inputs mechanically, knowing nothing of any exercise."""

import ast
import copy

import numpy as np

from tools.exercises import SOLUTION

OTHER_OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.Is: [ast.IsNot],
    ast.In: [ast.NotIn],
}
EASILY_CONFUSED = [
    {"min", "max", "sum", "mean", "median"},
    {"argmin", "argmax"},
    {"sort", "argsort"},
    {"any", "all"},
    {"log", "log2"},
    {"std", "var"},
    {"set", "list"},
    {"left", "right"},
]


def mutants(source):
    """Yield a description and the code of each cell that is one small change from `source`."""
    tree = ast.parse(source)
    lines = {
        source.count("\n", 0, position) + 1
        for block in SOLUTION.finditer(source)
        for position in range(*block.span("body"))
    }
    parameters = sorted({node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)})
    seen = {ast.unparse(tree)}
    for node in list(ast.walk(tree)):
        if getattr(node, "lineno", None) in lines:
            for other in _changes(node, parameters):
                code = ast.unparse(copy.deepcopy(tree, memo={id(node): other}))
                if code not in seen:
                    seen.add(code)
                    yield f"`{ast.unparse(node)}` as `{ast.unparse(other)}`", code


def _changes(node, parameters):
    """Yield what might stand in the place of one piece of code."""

    def changed(**fields):
        return ast.copy_location(type(node)(**dict(ast.iter_fields(node)) | fields), node)

    def confused_with(name):
        return sorted(other for group in EASILY_CONFUSED if name in group for other in group)

    if isinstance(node, ast.stmt):
        yield ast.Pass()
    for operator in OTHER_OPERATORS.get(type(getattr(node, "op", None)), []):
        yield changed(op=operator())
    match node:
        case ast.BinOp():
            yield from (node.left, node.right)
            if not isinstance(node.op, ast.Add | ast.Mult):
                yield changed(left=node.right, right=node.left)
        case ast.BoolOp():
            yield from node.values
        case ast.UnaryOp():
            yield node.operand
        case ast.Compare(ops=[first, *rest]):
            yield from (changed(ops=[op(), *rest]) for op in OTHER_OPERATORS.get(type(first), []))
        case ast.If() | ast.IfExp() | ast.While():
            yield from (changed(test=ast.Constant(value)) for value in (True, False))
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            others = [value + 1, value - 1, 0] + [value * 1.1] * isinstance(value, float)
            yield from (ast.parse(f"({other})", mode="eval").body for other in others)
        case ast.Subscript(ctx=ast.Load()):
            yield node.value
        case ast.Name(ctx=ast.Load()):
            others = confused_with(node.id) + (parameters if node.id in parameters else [])
            yield from (changed(id=other) for other in others)
        case ast.Attribute():
            yield from (changed(attr=other) for other in confused_with(node.attr))
        case ast.Call():
            yield from (argument for argument in node.args if not isinstance(argument, ast.Starred))
            if isinstance(node.func, ast.Attribute):
                yield node.func.value
            for field in ("args", "keywords"):
                items = getattr(node, field)
                yield from (changed(**{field: [x for x in items if x is not y]}) for y in items)


def disturbed(case, rng):
    """`case` with some arguments changed in ways that its author may not have thought of."""
    numbers = [
        lambda x: -x,
        lambda x: 0 * x,
        lambda x: x + 1,
        lambda x: x - 1,
        lambda x: 8 * x,
        lambda x: x / 64 if isinstance(x, float) else x // 2,
    ]
    change, share = numbers[rng.integers(len(numbers))], rng.choice([0, 0.2, 1])

    def disturb(value):
        if isinstance(value, np.ndarray):
            return np.array(disturb(value.tolist()), dtype=value.dtype)
        if isinstance(value, list | tuple):
            items = [disturb(item) for item in value]
            if items and rng.random() < 0.3:
                source, target = rng.integers(len(items), size=2)
                if type(items[source]) is type(items[target]):
                    items[target] = items[source]
            return items if isinstance(value, list) else tuple(items)
        return change(value) if type(value) in (int, float) and rng.random() < share else value

    return tuple(disturb(argument) if rng.random() < 0.6 else argument for argument in case)
