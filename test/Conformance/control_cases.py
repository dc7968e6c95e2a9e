"""Loops, branches, calls and affine arithmetic, against Python's."""

import functools
import itertools

import numpy as np
from memory_cases import assign, make_case

SIGNED = [-(2**40) - 1, -13, -8, -1, 0, 1, 7, 8, 29, 2**40 + 3]

case = functools.partial(make_case, "i32")


def generate_affine():
    pairs = {"choices": dict.fromkeys([0, 1], SIGNED)}
    for expression, function in {
        "d mod 8": lambda d, s: d % 8,
        "d floordiv 7": lambda d, s: d // 7,
        "d ceildiv 8": lambda d, s: -(-d // 8),
        "d * -3 + s - 2": lambda d, s: d * -3 + s - 2,
        "d floordiv (s mod 5 + 1)": lambda d, s: d // (s % 5 + 1),
    }.items():
        text = f"%r = affine.apply affine_map<(d)[s] -> ({expression})>(%a)[%b]"
        yield case(text, "index index", "index", function, **pairs)
    for function in [min, max]:
        yield case(
            f"%r = affine.{function.__name__} affine_map<(d)[s] -> (d, -s, 5)>(%a)[%b]",
            "index index",
            "index",
            lambda a, b, function=function: function(a, -b, 5),
            **pairs,
        )
    yield case(
        "%r, %s, %t = affine.delinearize_index %a into (%b, 3) : index, index, index",
        "index index",
        "index index index",
        lambda a, b: (a // (3 * b), a // 3 % b, a % 3),
        choices={0: SIGNED, 1: [1, 4, 5]},
    )
    yield case(
        "%r = affine.linearize_index [%a, %b, %c1] by (%c, 3) : index",
        "index index index",
        "index",
        lambda a, b, c: (a * c + b) * 3 + 1,
        choices={0: SIGNED, 1: range(4), 2: [4, 5]},
    )
    yield case(
        """%r = affine.if affine_set<(d)[s] : (d - s >= 0, d mod 2 == 0)>(%a)[%b]
            -> index {
          affine.yield %c1 : index
        } else {
          affine.yield %c2 : index
        }""",
        "index index",
        "index",
        lambda a, b: 1 if a >= b and a % 2 == 0 else 2,
        **pairs,
    )

    def shift(a, b):
        for i in range(max(b, 1), 7, 2):
            a[i] = a[i - 1]

    yield case(
        """affine.for %i = max affine_map<()[s] -> (s, 1)>()[%b] to 7 step 2 {
          affine.prefetch %a[%i], read, locality<0>, data : {0}
          %x = affine.load %a[%i - 1] : {0}
          affine.store %x, %a[%i] : {0}
        }""",
        "memref<7xT> index",
        "",
        shift,
        choices={1: range(-2, 9)},
    )
    for kind, name, function in [
        ("addi", "i32", np.sum),
        ("muli", "i32", np.prod),
        ("maximumf", "f32", np.max),
        ("minimumf", "f32", np.min),
    ]:
        yield make_case(
            name,
            f"""%r = affine.parallel (%i, %j) = (0, 1) to (2, 4) step (1, 2)
                reduce ("{kind}") -> $T {{
              %x = affine.load %a[%i, %j] : {{0}}
              affine.yield %x : $T
            }}""",
            "memref<2x4xT>",
            "T",
            lambda a, function=function: function(a[:, 1::2]),
            ulps=0,
        )


def count_up(type, bounds, is_unsigned=False):
    yield make_case(
        type,
        f"""%r = scf.for {"unsigned" * is_unsigned} %i = %a to %b step %c
            iter_args(%sum = %a) -> $T : $T {{
          %next = arith.addi %sum, %i : $T
          scf.yield %next : $T
        }}""",
        "T T T",
        "T",
        lambda a, b, c: (
            a + sum(range(*(x % 256 if is_unsigned else x for x in (a, b)), c))
        ),
        choices={0: bounds, 1: bounds, 2: [1, 3, 7]},
    )


def generate_structured():
    yield from count_up("index", range(-9, 20))
    yield from count_up("i8", [-100, -3, 0, 5, 100])
    yield from count_up("i8", [0, 5, 100, 130, 200], is_unsigned=True)
    yield case(
        """%r, %zero = scf.while (%x = %a, %y = %b) : (index, index) -> (index, index) {
          %more = arith.cmpi ne, %y, %c0 : index
          scf.condition(%more) %x, %y : index, index
        } do {
        ^bb0(%x: index, %y: index):
          %rest = arith.remui %x, %y : index
          scf.yield %y, %rest : index, index
        }""",
        "index index",
        "index",
        lambda a, b: int(np.gcd(a, b)),
        choices=dict.fromkeys([0, 1], range(0, 300, 6)),
    )
    yield case(
        """%r = scf.index_switch %a -> index
        case 1 { scf.yield %c2 : index }
        case -4 { scf.yield %c3 : index }
        case 4294967298 { scf.yield %c1 : index }
        default { scf.yield %c0 : index }""",
        "index",
        "index",
        lambda a: {1: 2, -4: 3, 2**32 + 2: 1}.get(a, 0),
        choices={0: [0, 1, 2, -4, 2**32 + 1, 2**32 + 2, 2**32 - 4]},
    )
    yield case(
        """%r = scf.execute_region -> i32 {
          cf.cond_br %a, ^first, ^second
        ^first:
          scf.yield %b : i32
        ^second:
          scf.yield %c : i32
        }""",
        "i1 T T",
        "T",
        lambda a, b, c: b if a else c,
    )
    yield case(
        """scf.forall (%i, %j) = (1, 0) to (%b, 4) step (1, 3) {
          memref.store %c, %a[%i, %j] : {0}
          scf.forall.in_parallel {}
        }""",
        "memref<3x4xT> index T",
        "",
        lambda a, b, c: assign(a, np.s_[1:b, ::3], c),
        choices={1: range(4)},
    )
    yield case(
        """%r = scf.parallel (%i, %j) = (%c0, %c0) to (%b, %c3) step (%c1, %c2)
            init (%c) -> i32 {
          %x = memref.load %a[%i, %j] : {0}
          scf.reduce(%x : i32) {
          ^bb0(%left: i32, %right: i32):
            %sum = arith.addi %left, %right : i32
            scf.reduce.return %sum : i32
          }
        }""",
        "memref<3x4xT> index T",
        "T",
        lambda a, b, c: a[:b, :3:2].sum() + c,
        choices={1: range(4)},
    )


def generate_branches():
    for dialect, type in itertools.product(["cf", "llvm"], ["i8", "i64"]):
        cases = "-1: ^end(%b : $T), 5: ^five"
        head = (
            f"cf.switch %a : $T, [default: ^end(%a : $T), {cases}]"
            if dialect == "cf"
            else f"llvm.switch %a : $T, ^end(%a : $T) [{cases}]"
        )
        yield make_case(
            type,
            f"{head}\n^five:\n{dialect}.br ^end(%c : $T)\n^end(%r: $T):",
            "T T T",
            "T",
            lambda a, b, c: {-1: b, 5: c}.get(a, a),
            choices={0: [-1, 5, 6, 2**32 + 5, 255]},
        )
    for stop in ["ub.unreachable", "llvm.unreachable"]:
        yield case(
            f"""%fits = arith.cmpi ult, %a, %c3 : index
            cf.assert %fits, "it is too large"
            llvm.cond_br %fits, ^go, ^stop
            ^stop:
              {stop}
            ^go:
              %anything = ub.poison : index
              %r = arith.select %fits, %a, %anything : index""",
            "index",
            "index",
            lambda a: a,
            choices={0: range(3)},
        )


def generate_calls():
    yield case(
        "%r, %s = func.call @_swap(%a, %b) : ({0}, {1}) -> ({1}, i32)",
        "memref<2xT> 2x3xf16",
        "2x3xf16 T",
        lambda a, b: (b, a[1]),
        symbols="""func.func @_swap(%m: memref<2xi32>, %v: vector<2x3xf16>)
            -> (vector<2x3xf16>, i32) attributes {no_inline} {
          %x = affine.load %m[1] : memref<2xi32>
          func.return %v, %x : vector<2x3xf16>, i32
        }""",
    )
    yield case(
        """%add = func.constant @_addi : (i32, i32) -> i32
        %subtract = func.constant @_subi : (i32, i32) -> i32
        %chosen = arith.select %a, %add, %subtract : (i32, i32) -> i32
        %r = func.call_indirect %chosen(%b, %c) : (i32, i32) -> i32""",
        "i1 T T",
        "T",
        lambda a, b, c: b + c if a else b - c,
        symbols="\n".join(
            f"""func.func @_{name}(%x: i32, %y: i32) -> i32 {{
              %z = arith.{name} %x, %y : i32
              func.return %z : i32
            }}"""
            for name in ["addi", "subi"]
        ),
    )


def generate():
    yield from generate_affine()
    yield from generate_structured()
    yield from generate_branches()
    yield from generate_calls()
