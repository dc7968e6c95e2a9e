//===- Passes.td - Rewrites of the kernel ABI --------------*- tablegen -*-===//

#ifndef KABI_TRANSFORMS_PASSES_TD
#define KABI_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class KABI_Rewrite<string name> : Pass<name, "::mlir::gpu::GPUModuleOp"> {
  let dependentDialects = ["::kabi::KABIDialect", "::mlir::ROCDL::ROCDLDialect"];
}

def SplitArgumentsPass : KABI_Rewrite<"kabi-split-arguments"> {
  let summary = "Reads only the bytes of arguments that a kernel needs";
  let description = [{
    Turns reads of byref structs, aggregate values and memref descriptors into
    `kabi.read`s of single fields. It sees through address arithmetic, `memcpy`
    and reads of another type than the field has, and narrows an integer of
    which only some bytes are used.

    A copy on the stack that is only read is replaced by the argument itself.

    Bytes that are indexed at run time, or whose address escapes, stay together
    as a `kabi.span`. For `kabi.field` that is the array. LLVM lets a pointer
    walk from one field into the next, so for `llvm.getelementptr` it is what
    `kabi-optimize-bodies` has proved the index to reach, or else all that the
    pointer may read.

    Remarks name each span and each copy that stays, and say why.
  }];
}

def RemoveDeadArgumentsPass : KABI_Rewrite<"kabi-remove-dead-arguments"> {
  let summary = "Removes reads of arguments and fields that have no effect";
  let description = [{
    Erases reads whose values are unused. The signature does not change: bytes
    that are not read get no slot in `pack`, and are not preloaded in any mode.

    A remark names each dead argument whose bytes the ABI mode must keep.
  }];
}

def ExtendArgumentsPass : KABI_Rewrite<"kabi-extend-arguments"> {
  let summary = "Makes the widening of narrow integer arguments explicit";
  let description = [{
    Reads an `i1`, `i8` or `i16` argument with `kabi.extended` if its signedness
    is known: from `llvm.signext` or `llvm.zeroext`, from its type, or because
    all its uses extend it in one way. By default the slot keeps its size and
    the kernel extends. With the target's `host_extension` the slot becomes 4
    bytes that the host fills.

    A remark names each narrow argument whose signedness is not known.
  }];
}

def PromotePointersPass : KABI_Rewrite<"kabi-promote-pointers"> {
  let summary = "Moves flat pointers that must be global to the global space";
  let description = [{
    The host can name only global memory, so pointer arguments and pointer
    fields are global. So is a pointer that a `kabi.body` loads through them, to
    any depth, unless this dispatch can have left an LDS or scratch address in
    memory: such an address from another dispatch would be useless.

    `kabi.keep_flat`, on the module or on an argument, turns the promotion of
    loaded pointers off. A remark names each kernel in which they stay flat.
  }];
}

def ResolveImplicitArgumentsPass
    : KABI_Rewrite<"kabi-resolve-implicit-arguments"> {
  let summary = "Finds the implicit arguments that each kernel uses";
  let description = [{
    Raises block and grid sizes, and loads from the implicit block and the
    dispatch packet, to `kabi.implicit`. Each is then taken from where the
    target has it: code object v4 has sizes only in the packet, while `reorder`
    and `pack` prefer hidden fields, which can be preloaded. Sizes that the
    kernel declares become constants.

    Then follows calls, and sets the `amdgpu-no-*` attributes to match. A remark
    names each kernel that must keep the whole implicit block.
  }];
}

def PrecomputePass : KABI_Rewrite<"kabi-precompute"> {
  let summary = "Leaves to the host what depends on arguments alone";
  let description = [{
    In a kernel of the mode `precompute`, replaces integer arithmetic on arguments
    by `kabi.computed`, and lists it in the kernel's `kabi.steps`. It always takes
    `kabi.guard` and `kabi.reciprocal`. Of the rest it takes what a minimum cut
    says: a dword more in the segment must save three instructions.

    Where a guard holds, the upper half of each 64-bit value that it tests is zero.
    Values that only the fast path needs are then passed in those dwords.

    A remark says what each kernel's fast path needs, or why it has none.
  }];
}

def AssignLayoutPass : KABI_Rewrite<"kabi-assign-layout"> {
  let summary = "Gives each kernel its machine layout";
  let description = [{
    Places the bytes that are read, as far as the target's ABI mode allows, and
    preloads as many as the chip's user SGPRs and `max_preload` permit. What the
    first effects of the kernel need goes into the window, and the rest lies so
    that few wide loads fetch it.

    A remark names each kernel that still has to load arguments, and says why.
  }];
}

#endif // KABI_TRANSFORMS_PASSES_TD
