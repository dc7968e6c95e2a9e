import triton
import triton.language as tl


@triton.jit
def scale(x, count, factor, BLOCK: tl.constexpr):
    for start in range(tl.program_id(0) * BLOCK, count, tl.num_programs(0) * BLOCK):
        i = start + tl.arange(0, BLOCK)
        tl.store(x + i, tl.load(x + i, i < count) * factor, i < count)
