"""Operations on memrefs, against NumPy's indexing."""

import functools

import numpy as np
from collective_cases import list_operators
from datatypes import FLOATS, WIDE_FLOATS, scalar
from harness import Case, Launch
from vector_cases import replaced, typed

# LLVM packs vectors of some of these, where a memref pads each element.
STORED = ["i1", "i4", "i8", "i24", "i64", "index", "f16", "f32", "f4E2M1FN"]
INDICES = "".join(f"%c{i} = arith.constant {i} : index\n" for i in range(4))


def make_case(element, text, *rest, **details):
    return typed(element, INDICES + text, *rest, **details)


def assign(array, where, values):
    array[where] = values


def generate_scalar_accesses(element):
    case = functools.partial(make_case, element)
    yield case(
        "%r = memref.load %a[%c1, %b] : {0}\nmemref.store %c, %a[%b, %c2] : {0}",
        "memref<3x3xT> index T",
        "T",
        lambda a, b, c: (a[1, b], assign(a, (b, 2), c))[0],
        choices={1: range(3)},
    )
    yield case(
        "memref.copy %a, %b : {0} to {1}",
        "memref<2x3xT> memref<2x3xT>",
        "",
        lambda a, b: assign(b, ..., a),
    )


def generate_views(element):
    case = functools.partial(make_case, element)

    def view(text, type, shape, function, **details):
        """Copies the view %v of a 4x6 memref out."""
        return case(
            f"{text} {type}\nmemref.copy %v, %b : {type} to {{1}}",
            f"memref<4x6xT> memref<{shape}xT> index",
            "",
            lambda a, b, c: assign(b, ..., function(a, c)),
            choices={2: range(2)},
        )

    yield view(
        "%v = memref.subview %a[%c, 1] [2, 3] [2, 2] : {0} to",
        "memref<2x3x$T, strided<[12, 2], offset: ?>>",
        "2x3",
        lambda a, c: a[c::2, 1::2],
    )
    yield view(
        "%back = arith.constant -1 : index\n"
        "%v = memref.subview %a[3, %c] [%c3, 1] [%back, 1] : {0} to",
        "memref<?x$T, strided<[?], offset: ?>>",
        "3",
        lambda a, c: a[:0:-1, c],
    )
    yield view(
        "%v = memref.transpose %a (i, j) -> (j, i) : {0} to",
        "memref<6x4x$T, strided<[1, 6]>>",
        "6x4",
        lambda a, c: a.T,
    )
    yield view(
        "%v = memref.collapse_shape %a [[0, 1]] : {0} into",
        "memref<24x$T>",
        "24",
        lambda a, c: a.ravel(),
    )
    yield view(
        "%any = memref.cast %a : {0} to memref<4x?x$T>\n"
        "%v = memref.expand_shape %any [[0], [1, 2]] output_shape [4, %c2, %c3]\n"
        "  : memref<4x?x$T> into",
        "memref<4x?x?x$T>",
        "4x2x3",
        lambda a, c: a.reshape(4, 2, 3),
    )
    yield view(
        "%v = memref.reinterpret_cast %a to offset: [%c], sizes: [3, 2],\n"
        "  strides: [5, 2] : {0} to",
        "memref<3x2x$T, strided<[5, 2], offset: ?>>",
        "3x2",
        lambda a, c: a.ravel()[c + np.add.outer([0, 5, 10], [0, 2])],
    )
    yield view(
        """%shape = memref.alloca() : memref<2xindex>
        %c8 = arith.constant 8 : index
        memref.store %c8, %shape[%c0] : memref<2xindex>
        memref.store %c3, %shape[%c1] : memref<2xindex>
        %v = memref.reshape %a(%shape) : ({0}, memref<2xindex>) ->""",
        "memref<?x?x$T>",
        "8x3",
        lambda a, c: a.reshape(8, 3),
    )
    yield view(
        "%any = memref.cast %a : {0} to memref<*x$T>\n"
        "%v = memref.cast %any : memref<*x$T> to",
        "memref<?x6x$T>",
        "4x6",
        lambda a, c: a,
    )
    yield view(
        "%aligned = memref.assume_alignment %a, 1 : {0}\n"
        "%apart = memref.distinct_objects %aligned : {0}\n"
        "memref.prefetch %apart[%c0, %c], read, locality<3>, data : {0}\n"
        "%v = memref.memory_space_cast %apart : {0} to",
        "memref<4x6x$T, #gpu.address_space<global>>",
        "4x6",
        lambda a, c: a,
    )


def generate_descriptors():
    case = functools.partial(make_case, "i16")
    strided = "memref<?x3xi16, strided<[12, 2], offset: ?>>"
    yield case(
        f"""%v = memref.subview %a[%b, 1] [%c2, 3] [2, 2] : {{0}} to {strided}
        %base, %offset, %size:2, %stride:2 = memref.extract_strided_metadata %v
            : {strided} -> memref<i16>, index, index, index, index, index
        %dim = memref.dim %v, %b : {strided}
        %any = memref.cast %a : {{0}} to memref<*xi16>
        %rank = memref.rank %any : memref<*xi16>
        %anyDim = memref.dim %any, %b : memref<*xi16>
        %r = vector.from_elements %offset, %size#0, %stride#0, %dim, %rank, %anyDim
            : {{2}}""",
        "memref<4x6xT> index",
        "6xindex",
        lambda a, b: np.array([6 * b + 1, 2, 12, (2, 3)[b], 2, a.shape[b]]),
        choices={1: range(2)},
    )
    yield case(
        """%address = memref.extract_aligned_pointer_as_index %a : {0} -> index
        %bits = arith.index_cast %address : index to i64
        %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
        %r = llvm.load %pointer : !llvm.ptr -> i16""",
        "memref<3xT>",
        "T",
        lambda a: a[0],
    )


def generate_storage(element):
    case = functools.partial(make_case, element)
    yield case(
        """%r = memref.alloca_scope -> $T {
          %own = memref.alloca() : {0}
          memref.copy %a, %own : {0} to {0}
          %x = memref.load %own[%b] : {0}
          memref.alloca_scope.return %x : $T
        }""",
        "memref<5xT> index",
        "T",
        lambda a, b: a[b],
        choices={1: range(5)},
    )
    zero, one = ("0.0", "1.0") if element in FLOATS else ("0", "1")
    yield case(
        "%table = memref.get_global @_table : memref<2x2x$T>\n"
        "%r = memref.load %table[%a, %c0] : memref<2x2x$T>",
        "index",
        "T",
        lambda a: 1 - a,
        choices={0: range(2)},
        symbols=f'memref.global "private" constant @_table : memref<2x2x{element}>'
        f" = dense<[[{one}, {one}], [{zero}, {one}]]>",
    )


def generate_atomics(element):
    case = functools.partial(make_case, element)
    kinds = {"add": "addi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori"}
    kinds |= {"minsi": "mins", "maxsi": "maxs", "minui": "minu", "maxui": "maxu"}
    if element in FLOATS:
        kinds = {"add": "addf", "mul": "mulf"}
    operators = list_operators(scalar(element)) | {"assign": (lambda a, b: b, None)}
    for name, (combine, _) in operators.items():

        def update(a, b, combine=combine):
            old = a[1]
            a[1:] = combine(a[1:], np.array([b], a.dtype))
            return old

        yield case(
            f"%r = memref.atomic_rmw {kinds.get(name, name)} %b, %a[%c1]"
            " : ({1}, {0}) -> {1}",
            "memref<2xT> T",
            "T",
            update,
            ulps=0.5 if name.endswith("numf") or element == "f64" else None,
        )
    yield case(
        f"""%old = memref.generic_atomic_rmw %a[%c1] : {{0}} {{
        ^bb0(%x: $T):
          %y = arith.{"subf" if element in FLOATS else "subi"} %b, %x : $T
          memref.atomic_yield %y : $T
        }}""",
        "memref<2xT> T",
        "",
        lambda a, b: assign(a, 1, b - a[1]),
        ulps=0.5,
    )


def read_padded(array, starts, shape, padding):
    part = array[tuple(slice(i, i + n) for i, n in zip(starts, shape, strict=True))]
    whole = np.full(shape, padding, array.dtype)
    return replaced(whole, tuple(map(slice, part.shape)), part)


def write_clipped(array, starts, values):
    part = array[
        tuple(slice(i, i + n) for i, n in zip(starts, values.shape, strict=True))
    ]
    part[...] = values[tuple(map(slice, part.shape))]


def generate_vector_accesses(element):
    case = functools.partial(make_case, element)
    at = {"choices": {1: range(3)}}
    for operation in ["vector.load", "affine.vector_load"]:
        yield case(
            f"%r = {operation} %a[%c1, %c2] : {{0}}, {{1}}",
            "memref<2x8xT>",
            "5xT",
            lambda a: a[1, 2:7],
        )
    for operation in ["vector.store", "affine.vector_store"]:
        yield case(
            f"{operation} %b, %a[%c1, %c2] : {{0}}, {{1}}",
            "memref<2x8xT> 5xT",
            "",
            lambda a, b: assign(a, np.s_[1, 2:7], b),
        )
    masked = "memref<8xT> index 5xi1 5xT"
    yield case(
        "%r = vector.maskedload %a[%b], %c, %d : {0}, {2}, {3} into {3}",
        masked,
        "5xT",
        lambda a, b, c, d: np.where(c != 0, a[b : b + 5], d),
        **at,
    )
    yield case(
        "vector.maskedstore %a[%b], %c, %d : {0}, {2}, {3}",
        masked,
        "",
        lambda a, b, c, d: assign(a[b : b + 5], c != 0, d[c != 0]),
        **at,
    )
    yield case(
        "%r = vector.expandload %a[%b], %c, %d : {0}, {2}, {3} into {3}",
        masked,
        "5xT",
        lambda a, b, c, d: replaced(d, c != 0, a[b : b + np.count_nonzero(c)]),
        **at,
    )
    yield case(
        "vector.compressstore %a[%b], %c, %d : {0}, {2}, {3}",
        masked,
        "",
        lambda a, b, c, d: write_clipped(a, [b], d[c != 0]),
        **at,
    )
    yield case(
        "%r = vector.gather %a[%c1, %c1][%b], %c, %d : {0}, {1}, {2}, {3} into {3}",
        "memref<2x6xT> 2x2xi32 2x2xi1 2x2xT",
        "2x2xT",
        lambda a, b, c, d: np.where(c != 0, a[1, 1 + b.astype(int)], d),
        choices={1: range(5)},
    )
    yield case(
        "%b.apart = arith.constant dense<[4, 0, 2]> : vector<3xindex>\n"
        "vector.scatter %a[%c1][%b.apart], %b, %c : {0}, vector<3xindex>, {1}, {2}",
        "memref<6xT> 3xi1 3xT",
        "",
        lambda a, b, c: assign(a, np.array([5, 1, 3])[b != 0], c[b != 0]),
    )


def generate_row_accesses(element):
    case = functools.partial(make_case, element)
    yield case(
        "%r = vector.load %a[%b, %c1] : {0}, {2}\n"
        "vector.store %c, %a[%c0, %b] : {0}, {2}",
        "memref<4x5xT> index 2x3xT",
        "2x3xT",
        lambda a, b, c: (a[b : b + 2, 1:4].copy(), write_clipped(a, (0, b), c))[0],
        choices={1: range(3)},
    )
    yield case(
        "%r = vector.transfer_read %a[%b, %b], %c : {0}, {3}",
        "memref<3x4xT> index T",
        "2x3xT",
        lambda a, b, c: read_padded(a, (b, b), (2, 3), c),
        choices={1: range(4)},
    )
    yield case(
        "vector.transfer_write %c, %a[%b, %b] : {2}, {0}",
        "memref<3x4xT> index 2x3xT",
        "",
        lambda a, b, c: write_clipped(a, (b, b), c),
        choices={1: range(4)},
    )


def generate_transfers():
    case = functools.partial(make_case, "i16", choices={1: range(3)})

    def permute(results):
        return f"{{permutation_map = affine_map<(i, j) -> ({results})>}}"

    yield case(
        f"%r = vector.transfer_read %a[%b, %b], %c {permute('j, i')} : {{0}}, {{3}}",
        "memref<3x4xT> index T",
        "3x2xT",
        lambda a, b, c: read_padded(a, (b, b), (2, 3), c).T,
    )
    yield case(
        f"%r = vector.transfer_read %a[%b, %c1], %c {permute('i')} : {{0}}, {{3}}",
        "memref<3x4xT> index T",
        "2xT",
        lambda a, b, c: read_padded(a[:, 1], [b], [2], c),
    )
    yield case(
        f"%r = vector.transfer_read %a[%c1, %b], %c {permute('j, 0')} : {{0}}, {{3}}",
        "memref<3x4xT> index T",
        "3x2xT",
        lambda a, b, c: read_padded(a[1], [b], [3], c)[:, None].repeat(2, 1),
    )
    yield case(
        f"vector.transfer_write %c, %a[%b, %b] {permute('j, i')} : {{2}}, {{0}}",
        "memref<3x4xT> index 3x2xT",
        "",
        lambda a, b, c: write_clipped(a, (b, b), c.T),
    )
    yield case(
        "%r = vector.mask %d { vector.transfer_read %a[%b, %b], %c : {0}, {4} }"
        " : {3} -> {4}",
        "memref<3x4xT> index T 2x3xi1",
        "2x3xT",
        lambda a, b, c, d: np.where(d != 0, read_padded(a, (b, b), (2, 3), c), c),
    )
    yield case(
        "%r = vector.transfer_read %a[%b, %c1], %c : {0}, {3}",
        "memref<3x4xT> index T",
        "vector<T>",
        lambda a, b, c: a[b, 1],
    )
    yield case(
        f"%r = vector.transfer_read %a[%b, %b], %c, %d {permute('j, i')}"
        f" : {{0}}, {{4}}",
        "memref<3x4xT> index T 2x3xi1",
        "3x2xT",
        lambda a, b, c, d: np.where(d != 0, read_padded(a, (b, b), (2, 3), c), c).T,
    )
    yield case(
        f"vector.transfer_write %c, %a[%b, %c1], %d {permute('i')} : {{2}}, {{0}}",
        "memref<3x4xT> index 3xT 3xi1",
        "",
        lambda a, b, c, d: write_clipped(
            a[:, 1], [b], np.where(d != 0, c, read_padded(a[:, 1], [b], [3], 0))
        ),
    )
    yield case(
        "%r = vector.transfer_read %a[%b, %b, %b], %c\n"
        "  {permutation_map = affine_map<(i, j, k) -> (j, 0, i)>} : {0}, {3}",
        "memref<3x4x3xT> index T",
        "3x2x2xT",
        lambda a, b, c: (
            read_padded(a[..., b], (b, b), (2, 3), c).T[:, None].repeat(2, 1)
        ),
    )
    yield case(
        "vector.transfer_write %c, %a[%b, %b, %b]\n"
        "  {permutation_map = affine_map<(i, j, k) -> (j, i)>} : {2}, {0}",
        "memref<3x4x3xT> index 3x2xT",
        "",
        lambda a, b, c: write_clipped(a[..., b], (b, b), c.T),
    )
    column = "memref<3xi16, strided<[4], offset: ?>>"
    subview = f"%v = memref.subview %a[0, %b] [3, 1] [1, 1] : {{0}} to {column}\n"
    yield case(
        subview + f"%r = vector.transfer_read %v[%c1], %c : {column}, {{3}}",
        "memref<3x4xT> index T",
        "3xT",
        lambda a, b, c: read_padded(a[:, b], [1], [3], c),
    )
    yield case(
        subview + "%where = arith.constant dense<[2, 0]> : vector<2xindex>\n"
        f"%r = vector.gather %v[%c0][%where], %c, %d\n"
        f"  : {column}, vector<2xindex>, {{2}}, {{3}} into {{3}}",
        "memref<3x4xT> index 2xi1 2xT",
        "2xT",
        lambda a, b, c, d: np.where(c != 0, a[[2, 0], b], d),
    )
    yield case(
        subview + "%where = arith.constant dense<[[2], [0]]> : vector<2x1xi8>\n"
        f"vector.scatter %v[%c0][%where], %c, %d"
        f" : {column}, vector<2x1xi8>, {{2}}, {{3}}",
        "memref<3x4xT> index 2x1xi1 2x1xT",
        "",
        lambda a, b, c, d: assign(a[:, b], np.array([[2], [0]])[c != 0], d[c != 0]),
    )
    for shape in ["4", "2x4"]:
        yield case(
            "%v = vector.type_cast %a : {0} to memref<{2}>\n"
            "%r = memref.load %v[] : memref<{2}>",
            f"memref<{shape}xT> index",
            f"{shape}xT",
            lambda a, b: a,
        )


def generate():
    for element in [*STORED, "i128", "f8E5M2", "complex<f32>"]:
        yield from generate_scalar_accesses(element)
    for element in ["i8", "f64"]:
        yield from generate_views(element)
    yield from generate_descriptors()
    yield make_case(
        "i32",
        """%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %b) -> i32 {
          %next = memref.alloca_scope -> i32 {
            %own = memref.alloca(%c) : memref<?xi32>
            scf.for %j = %c0 to %c step %c1 {
              memref.store %sum, %own[%j] : memref<?xi32>
            }
            %x = memref.load %own[%i] : memref<?xi32>
            %y = arith.addi %x, %a : i32
            memref.alloca_scope.return %y : i32
          }
          scf.yield %next : i32
        }""",
        "T T index",
        "T",
        lambda a, b, c: b + 3 * a,
        choices={2: range(3, 9)},
    )
    for element in ["i1", "i4", "i24", "index", "bf16", "f8E4M3FNUZ", "f4E2M1FN"]:
        yield from generate_storage(element)
    for element in ["i1", "i8", "i24", "i32", "i64", *WIDE_FLOATS, "f8E5M2"]:
        yield from generate_atomics(element)
    for element in STORED:
        yield from generate_vector_accesses(element)
        yield from generate_row_accesses(element)
    yield from generate_transfers()
    shared = "memref<64xi32, #gpu.address_space<workgroup>>"
    bytes = "memref<?xi8, #gpu.address_space<workgroup>>"
    yield Case(
        f"""%bytes = gpu.dynamic_shared_memory : {bytes}
        %start = arith.constant 16 : index
        %tile = memref.view %bytes[%start][] : {bytes} to {shared}
        %own = gpu.thread_id x
        memref.store %a, %tile[%own] : {shared}
        gpu.barrier
        %r = memref.load %tile[%start] : {shared}""",
        ["i32"],
        ["i32"],
        lambda _, a: a[16:17],
        launches=[Launch((64, 1, 1))],
    )
