"""Arithmetic on integers, against Python's."""

import itertools
import operator

import numpy as np
from datatypes import INTEGERS, scalar
from elementwise import CONSTANTS, SCALAR, VECTORS, apply, shaped


def divide_toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def power(type, a, b):
    if b >= 0:
        return pow(a, b, 1 << type.width)
    return a ** (b % 2) if abs(a) == 1 else 0


def reverse(type, a, unit):
    digits = format(type.unsigned(a), f"0{type.width}b")
    return int(
        "".join(digits[i : i + unit] for i in range(0, type.width, unit)[::-1]), 2
    )


def list_operations(type):
    """Yields the names, the meaning and the domain of each operation."""
    u, width, least = type.unsigned, type.width, type.least

    def divides(a, b):
        return (b != 0) & ((a != least) | (b != -1))

    def is_nonzero(a, b):
        return b != 0

    def shifts(a, b):
        return u(b) < width

    def saturate(value):
        return max(least, min(value, ~least))

    def funnel(a, b):
        return u(a) << width | u(b)

    yield "arith.addi index.add llvm.add", lambda a, b: a + b, None
    yield "arith.subi index.sub llvm.sub", lambda a, b: a - b, None
    yield "arith.muli index.mul llvm.mul", lambda a, b: a * b, None
    yield "arith.andi index.and llvm.and", lambda a, b: a & b, None
    yield "arith.ori index.or llvm.or", lambda a, b: a | b, None
    yield "arith.xori index.xor llvm.xor", lambda a, b: a ^ b, None
    yield "arith.shli index.shl llvm.shl", lambda a, b: a << u(b), shifts
    yield "arith.shrsi index.shrs llvm.ashr", lambda a, b: a >> u(b), shifts
    yield "arith.shrui index.shru llvm.lshr", lambda a, b: u(a) >> u(b), shifts
    yield "arith.maxsi index.maxs llvm.intr.smax", lambda a, b: max(a, b), None
    yield "arith.minsi index.mins llvm.intr.smin", lambda a, b: min(a, b), None
    yield "arith.maxui index.maxu llvm.intr.umax", lambda a, b: max(u(a), u(b)), None
    yield "arith.minui index.minu llvm.intr.umin", lambda a, b: min(u(a), u(b)), None
    yield "arith.divui index.divu llvm.udiv", lambda a, b: u(a) // u(b), is_nonzero
    yield "arith.remui index.remu llvm.urem", lambda a, b: u(a) % u(b), is_nonzero
    yield "arith.ceildivui index.ceildivu", lambda a, b: -(-u(a) // u(b)), is_nonzero
    yield "arith.divsi index.divs llvm.sdiv", divide_toward_zero, divides
    yield (
        "arith.remsi index.rems llvm.srem",
        lambda a, b: a - b * divide_toward_zero(a, b),
        divides,
    )
    yield "arith.floordivsi index.floordivs", lambda a, b: a // b, divides
    yield "arith.ceildivsi index.ceildivs", lambda a, b: -(-a // b), divides
    yield "math.absi", lambda a: abs(a), None
    yield "math.ctlz", lambda a: width - u(a).bit_length(), None
    yield "math.cttz", lambda a: (a & -a).bit_length() - 1 if a else width, None
    yield "math.ctpop llvm.intr.ctpop", lambda a: u(a).bit_count(), None
    yield "math.ipowi", lambda a, b: power(type, a, b), lambda a, b: (a != 0) | (b >= 0)
    yield "llvm.intr.bitreverse", lambda a: reverse(type, a, 1), None
    yield "llvm.intr.bswap", lambda a: reverse(type, a, 8), None
    yield "llvm.intr.sadd.sat", lambda a, b: saturate(a + b), None
    yield "llvm.intr.ssub.sat", lambda a, b: saturate(a - b), None
    yield "llvm.intr.sshl.sat", lambda a, b: saturate(a << b), shifts
    yield "llvm.intr.uadd.sat", lambda a, b: min(u(a) + u(b), u(-1)), None
    yield "llvm.intr.usub.sat", lambda a, b: max(u(a) - u(b), 0), None
    yield "llvm.intr.ushl.sat", lambda a, b: min(u(a) << b, u(-1)), shifts
    yield "llvm.intr.scmp", lambda a, b: (a > b) - (a < b), None
    yield "llvm.intr.ucmp", lambda a, b: (u(a) > u(b)) - (u(a) < u(b)), None
    yield "llvm.intr.fshl", lambda a, b, c: funnel(a, b) << c % width >> width, None
    yield "llvm.intr.fshr", lambda a, b, c: funnel(a, b) >> c % width, None


def get_shapes(name):
    return [SCALAR, *{"i8": [*VECTORS, CONSTANTS], "index": VECTORS[:1]}.get(name, [])]


def generate_arithmetic(name):
    for names, meaning, domain in list_operations(scalar(name)):
        arity = meaning.__code__.co_argcount
        for operation in names.split():
            dialect = operation.partition(".")[0]
            text, shapes = apply(operation, arity), get_shapes(name)
            if dialect == "index":
                text, shapes = text.partition(" :")[0], [SCALAR] * (name == "index")
            if dialect == "llvm":
                shapes = [SCALAR] * (name == "i32")
            if operation.startswith("llvm.intr"):
                operands, types = ", ".join(["%a", "%b", "%c"][:arity]), ["{0}"] * arity
                text = f'%r = "{operation}"({operands}) : ({", ".join(types)}) -> {{0}}'
            oracle = np.frompyfunc(meaning, arity, 1)
            yield from shaped(
                text, [name] * arity, [name], oracle, shapes, domain=domain
            )


def generate_comparisons(name):
    type = scalar(name)
    predicates = [("eq", operator.eq, False), ("ne", operator.ne, False)]
    for sign, order in itertools.product("su", ["lt", "le", "gt", "ge"]):
        predicates.append((sign + order, getattr(operator, order), sign == "u"))
    for predicate, compare, is_unsigned in predicates:

        def oracle(a, b, compare=compare, is_unsigned=is_unsigned):
            return (
                compare(*map(type.unsigned, (a, b))) if is_unsigned else compare(a, b)
            )

        texts = [f"%r = arith.cmpi {predicate}, %a, %b : {{0}}"]
        if name == "index":
            texts.append(f"%r = index.cmp {predicate}(%a, %b)")
        if name == "i32":
            texts.append(f'%r = llvm.icmp "{predicate}" %a, %b : i32')
        shapes = get_shapes(name) if predicate == "slt" and name == "i8" else [SCALAR]
        for text in texts:
            yield from shaped(text, [name] * 2, ["i1"], oracle, shapes)


def generate_pairs(name):
    type = scalar(name)
    u, width, shapes = type.unsigned, type.width, get_shapes(name)
    yield from shaped(
        "%r = arith.select %a, %b, %c : {0}, {1}",
        ["i1", name, name],
        [name],
        lambda a, b, c: np.where(a != 0, b, c),
        shapes,
    )
    for operation, extend in [("mulsi", lambda a: a), ("mului", u)]:
        yield from shaped(
            f"%r, %s = arith.{operation}_extended %a, %b : {{0}}",
            [name] * 2,
            [name] * 2,
            lambda a, b, extend=extend: (a * b, extend(a) * extend(b) >> width),
            shapes,
        )
    yield from shaped(
        "%r, %s = arith.addui_extended %a, %b : {0}, {3}",
        [name] * 2,
        [name, "i1"],
        lambda a, b: (a + b, u(a) + u(b) >> width),
        shapes,
    )


def generate_overflow_checks():
    type, pair = scalar("i32"), "!llvm.struct<(i32, i1)>"
    for sign, operation in itertools.product("su", ["add", "sub", "mul"]):
        view = type.unsigned if sign == "u" else type.wrap

        def oracle(a, b, view=view, operation=operation):
            exact = getattr(operator, operation)(view(a), view(b))
            return exact, exact != view(exact)

        text = f"""
        %pair = "llvm.intr.{sign}{operation}.with.overflow"(%a, %b)
            : (i32, i32) -> {pair}
        %r = llvm.extractvalue %pair[0] : {pair}
        %s = llvm.extractvalue %pair[1] : {pair}"""
        yield from shaped(text, ["i32"] * 2, ["i32", "i1"], oracle)


def generate_casts():
    def cast(operation, source, target, is_unsigned=False):
        shapes = [SCALAR]
        if operation.startswith("arith") and {source, target} <= {"i8", "i64", "index"}:
            shapes += [*VECTORS, CONSTANTS]
        oracle = scalar(source).unsigned if is_unsigned else lambda a: a
        text = f"%r = {operation} %a : {{0}} to {{1}}"
        return shaped(text, [source], [target], oracle, shapes)

    for narrow, wide in itertools.combinations(INTEGERS, 2):
        yield from cast("arith.extsi", narrow, wide)
        yield from cast("arith.extui", narrow, wide, True)
        yield from cast("arith.trunci", wide, narrow)
    yield from cast("llvm.sext", "i8", "i32")
    yield from cast("llvm.zext", "i8", "i32", True)
    yield from cast("llvm.trunc", "i32", "i8")
    for name in INTEGERS:
        for source, target in itertools.permutations([name, "index"]):
            yield from cast("arith.index_cast", source, target)
            yield from cast("arith.index_castui", source, target, True)
            yield from cast("index.casts", source, target)
            yield from cast("index.castu", source, target, True)


def generate():
    for name in [*INTEGERS, "index"]:
        yield from generate_arithmetic(name)
        yield from generate_comparisons(name)
        yield from generate_pairs(name)
    yield from generate_overflow_checks()
    yield from generate_casts()
    for text, name, value in [
        ("index.constant -5", "index", -5),
        ("index.bool.constant true", "i1", 1),
        ("index.sizeof", "index", 64),
        (
            "arith.constant -170141183460469231731687303715884105727 : i128",
            "i128",
            1 - 2**127,
        ),
    ]:
        yield from shaped(
            f"%r = {text}", [], [name], lambda v=value: np.array(v, object)
        )
