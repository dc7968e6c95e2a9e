"""Cases for operations that do the same to each element."""

from harness import Case

SCALAR = "{}"
# Three elements do not fill their registers, and rows become arrays in LLVM.
VECTORS = ["vector<3x{}>", "vector<2x3x{}>", "vector<{}>"]
CONSTANTS = "vector<96x{}>"


def shaped(text, operands, results, oracle, shapes=(SCALAR,), **details):
    """Yields a case for each shape. In `text`, {0} is the first operand's type, and
    so on through the results."""
    for shape in shapes:
        types = [shape.format(name) for name in [*operands, *results]]
        yield Case(
            text.format(*types),
            types[: len(operands)],
            types[len(operands) :],
            oracle,
            is_constant=shape == CONSTANTS,
            **details,
        )


def apply(operation, arity):
    return f"%r = {operation} {', '.join('%' + x for x in 'abc'[:arity])} : {{0}}"
