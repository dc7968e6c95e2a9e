"""Common kernels of machine learning, with a launch of each."""

# mypy: disable-error-code="import-untyped"
# mypy: allow-untyped-defs, allow-untyped-decorators, allow-incomplete-defs

import triton
import triton.language as tl

from .host import Launch, Tensor, launch


@triton.jit
def axpy(x, y, out, factor, count, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < count
    tl.store(out + i, factor * tl.load(x + i, inside) + tl.load(y + i, inside), inside)


@triton.jit
def softmax(x, out, x_stride, out_stride, rows, columns, BLOCK: tl.constexpr):
    j = tl.arange(0, BLOCK)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        values = tl.load(x + row * x_stride + j, j < columns, -float("inf"))
        weights = tl.exp(values - tl.max(values))
        tl.store(out + row * out_stride + j, weights / tl.sum(weights), j < columns)


@triton.jit
def layer_norm(
    x, gain, bias, out, means, scales, stride, columns, epsilon, BLOCK: tl.constexpr
):
    row = tl.program_id(0)
    j = tl.arange(0, BLOCK)
    inside = j < columns
    values = tl.load(x + row * stride + j, inside, 0).to(tl.float32)
    mean = tl.sum(values) / columns
    centred = tl.where(inside, values - mean, 0)
    scale = tl.rsqrt(tl.sum(centred * centred) / columns + epsilon)
    tl.store(means + row, mean)
    tl.store(scales + row, scale)
    result = centred * scale * tl.load(gain + j, inside) + tl.load(bias + j, inside)
    tl.store(out + row * stride + j, result, inside)


@triton.jit
def tile(base, rows, columns, strides):
    return base + rows[:, None] * strides[-2] + columns[None, :] * strides[-1]


@triton.jit
def matmul(a, b, c, m, n, k, a_strides, b_strides, c_strides, BLOCK: tl.constexpr):
    steps = tl.arange(0, BLOCK)
    i = tl.program_id(0) * BLOCK + steps
    j = tl.program_id(1) * BLOCK + steps
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, k, BLOCK):
        inner = start + steps
        left = tl.load(tile(a, i % m, inner, a_strides), inner[None, :] < k, 0)
        right = tl.load(tile(b, inner, j % n, b_strides), inner[:, None] < k, 0)
        total = tl.dot(left, right, total)
    tl.store(tile(c, i, j, c_strides), total, (i[:, None] < m) & (j[None, :] < n))


@triton.jit
def head_of(base, strides):
    return base + tl.program_id(2) * strides[0] + tl.program_id(1) * strides[1]


@triton.jit
def attention(
    q,
    k,
    v,
    out,
    q_strides,
    k_strides,
    v_strides,
    out_strides,
    length,
    scale,
    BLOCK: tl.constexpr,
    WIDTH: tl.constexpr,
):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    d = tl.arange(0, WIDTH)
    queries = tl.load(tile(head_of(q, q_strides), i, d, q_strides))
    peak = tl.full((BLOCK,), -float("inf"), tl.float32)
    mass = tl.zeros((BLOCK,), tl.float32)
    total = tl.zeros((BLOCK, WIDTH), tl.float32)
    for start in range(0, length, BLOCK):
        j = start + tl.arange(0, BLOCK)
        keys = tl.load(tile(head_of(k, k_strides), j, d, k_strides))
        values = tl.load(tile(head_of(v, v_strides), j, d, v_strides))
        scores = tl.dot(queries, keys.T) * scale
        scores = tl.where(j[None, :] <= i[:, None], scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(weights, 1)
        total = tl.dot(weights.to(values.dtype), values, total * decay[:, None])
        peak = new_peak
    tl.store(tile(head_of(out, out_strides), i, d, out_strides), total / mass[:, None])


@triton.jit
def dropout(x, out, count, rate, seed, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    kept = tl.load(x + i, i < count) / (1 - rate)
    tl.store(out + i, tl.where(tl.rand(seed, i) < rate, 0, kept), i < count)


@triton.jit
def adam(
    weights,
    gradients,
    means,
    variances,
    count,
    rate,
    beta1,
    beta2,
    epsilon,
    decay,
    correction1,
    correction2,
    BLOCK: tl.constexpr,
):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < count
    gradient = tl.load(gradients + i, inside)
    mean = beta1 * tl.load(means + i, inside) + (1 - beta1) * gradient
    variance = beta2 * tl.load(variances + i, inside)
    variance += (1 - beta2) * gradient * gradient
    step = mean / correction1 / (tl.sqrt(variance / correction2) + epsilon)
    weight = tl.load(weights + i, inside)
    tl.store(weights + i, weight - rate * (step + decay * weight), inside)
    tl.store(means + i, mean, inside)
    tl.store(variances + i, variance, inside)


@triton.jit
def embedding_gradient(
    ids, gradients, table, count, width, strides, padding_id, BLOCK: tl.constexpr
):
    j = tl.arange(0, BLOCK)
    for token in range(tl.program_id(0), count, tl.num_programs(0)):
        row = tl.load(ids + token)
        inside = (j < width) & (row != padding_id)
        gradient = tl.load(gradients + token * strides[0] + j, inside)
        tl.atomic_add(table + row * strides[1] + j, gradient, inside, sem="relaxed")


@triton.jit
def transpose(x, out, rows, columns, x_strides, out_strides, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    j = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside = (i[:, None] < rows) & (j[None, :] < columns)
    values = tl.load(tile(x, i, j, x_strides), inside)
    tl.store(tile(out, j, i, out_strides), values.T, inside.T)


def get_launches() -> dict[str, Launch]:
    def floats(count: int) -> list[Tensor]:
        return [Tensor("float32") for _ in range(count)]

    def halves(count: int) -> list[Tensor]:
        return [Tensor("float16") for _ in range(count)]

    heads = [(16384, 8192, 64, 1)] * 4
    matrices = [(192, 1), (256, 1), (256, 1)]
    rates = (1e-3, 0.9, 0.999, 1e-8, 0.01, 0.1, 0.001)
    ids = Tensor("int64")
    launches = [
        launch(attention, (2, 2, 2), *halves(4), *heads, 128, 0.18, 64, 64),
        launch(matmul, (2, 4), *halves(3), 128, 256, 192, *matrices, 64),
        launch(layer_norm, (4,), *halves(4), *floats(2), 1024, 1008, 1e-5, 1024),
        launch(softmax, (3,), *floats(2), 1024, 1040, 8, 1008, 1024),
        launch(axpy, (4,), *floats(3), 1.5, 4000, 1024),
        launch(dropout, (4,), *floats(2), 4000, 0.25, 1234, 1024),
        launch(adam, (4,), *floats(4), 4000, *rates, 1024),
        launch(embedding_gradient, (3,), ids, *floats(2), 7, 256, (256, 272), -1, 256),
        launch(transpose, (2, 3), *halves(2), 112, 176, (176, 1), (112, 1), 64),
    ]
    return {each.kernel.__name__: each for each in launches}
