//===- KABIBase.td - The dialect and its enums -------------*- tablegen -*-===//

#ifndef KABI_DIALECT_KABIBASE_TD
#define KABI_DIALECT_KABIBASE_TD

include "mlir/IR/DialectBase.td"
include "mlir/IR/EnumAttr.td"

def KABI_Dialect : Dialect {
  let name = "kabi";
  let cppNamespace = "::kabi";
  let summary = "The AMDGPU kernel ABI as operations";
  let description = [{
    A kernel has a *source signature*, which its callers know, and a *machine
    layout*: the bytes of the kernarg segment, and the registers that they are
    preloaded into. This dialect keeps the two apart. A `kabi.kernel` has no
    block arguments. It reads what it needs with operations that name a source
    argument, so rewrites can change what is read, and a layout can then move
    any byte, while the signature and the launches stay as they were written.

    Sizes and offsets follow LLVM's AMDGPU data layout, never MLIR's.

    | Discardable attribute | On | Meaning |
    |---|---|---|
    | `kabi.keep_flat` | a `gpu.module`, or an argument | pointers loaded through it are not promoted |
    | `kabi.quiet` | a `gpu.module` | no remark is made about it |
    | `kabi.uses` | a function declaration | what a call to it needs from the dispatch |
    | `kabi.defined_in` | a function declaration | the library that holds its code |
    | `kabi.has_libraries` | a `kabi.bitcode` of bodies | it holds library code that was chosen for the target's chip |
    | `kabi.steps` | a kernel, also when lowered | what the host computes for it |
    | `kabi.abi` | a lowered kernel | its source name, signature and layout |
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::gpu::GPUDialect"];
  let discardableAttrs = (ins
    "::mlir::UnitAttr":$keep_flat,
    "::mlir::UnitAttr":$quiet,
    "::kabi::UsesAttr":$uses,
    "::mlir::FlatSymbolRefAttr":$defined_in,
    "::mlir::UnitAttr":$has_libraries,
    "::kabi::StepsAttr":$steps,
    "::kabi::KernelAbiAttr":$abi
  );
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
    /// The version that is written into bytecode.
    static constexpr uint64_t bytecodeVersion = 2;

    TypeLayoutCache &getTypeLayouts() { return *typeLayouts; }

  private:
    void registerAttributes();
    void registerBytecodeInterface();

    std::shared_ptr<TypeLayoutCache> typeLayouts;

  public:
  }];
}

class KABI_Enum<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::kabi";
}

def KABI_Abi : KABI_Enum<"Abi", "what a layout may change", [
  I32EnumCase<"Preserve", 0, "preserve">,
  I32EnumCase<"Reorder", 1, "reorder">,
  I32EnumCase<"Pack", 2, "pack">,
  I32EnumCase<"Precompute", 3, "precompute">
]>;

def KABI_Extension : KABI_Enum<"Extension", "how an integer is widened", [
  I32EnumCase<"Zero", 1, "zext">,
  I32EnumCase<"Sign", 2, "sext">
]>;

// Enumerator and keyword of each implicit argument. The hidden fields come
// first, in the order of HiddenFields.def.
defvar KABI_ImplicitNames = [
  ["BlockCountX", "block_count_x"], ["BlockCountY", "block_count_y"],
  ["BlockCountZ", "block_count_z"],
  ["GroupSizeX", "group_size_x"], ["GroupSizeY", "group_size_y"],
  ["GroupSizeZ", "group_size_z"],
  ["RemainderX", "remainder_x"], ["RemainderY", "remainder_y"],
  ["RemainderZ", "remainder_z"],
  ["GlobalOffsetX", "global_offset_x"], ["GlobalOffsetY", "global_offset_y"],
  ["GlobalOffsetZ", "global_offset_z"],
  ["GridDims", "grid_dims"], ["PrintfBuffer", "printf_buffer"],
  ["HostcallBuffer", "hostcall_buffer"],
  ["MultigridSyncArg", "multigrid_sync_arg"], ["HeapV1", "heap_v1"],
  ["DefaultQueue", "default_queue"], ["CompletionAction", "completion_action"],
  ["DynamicLdsSize", "dynamic_lds_size"], ["PrivateBase", "private_base"],
  ["SharedBase", "shared_base"], ["QueuePtr", "queue_ptr"],
  ["WorkgroupSizeX", "workgroup_size_x"], ["WorkgroupSizeY", "workgroup_size_y"],
  ["WorkgroupSizeZ", "workgroup_size_z"],
  ["GridSizeX", "grid_size_x"], ["GridSizeY", "grid_size_y"],
  ["GridSizeZ", "grid_size_z"],
  ["DispatchId", "dispatch_id"], ["DispatchPtr", "dispatch_ptr"],
  ["BlockPtr", "block_ptr"], ["SegmentPtr", "segment_ptr"]
];

def KABI_Implicit : KABI_Enum<"Implicit", "an implicit argument",
  !foreach(i, !range(KABI_ImplicitNames),
           I32EnumCase<KABI_ImplicitNames[i][0], i, KABI_ImplicitNames[i][1]>)>;

// Bit N stands for implicit argument N; other needs of the code follow.
defvar KABI_UseNames = !listconcat(KABI_ImplicitNames, [
  ["QueueRegister", "queue_register"], ["FlatScratch", "flat_scratch"],
  ["Stack", "stack"], ["LdsKernelId", "lds_kernel_id"],
  ["DynamicLds", "dynamic_lds"], ["LocalAddress", "local_address"],
  ["StockBlock", "stock_block"]
]);

def KABI_Uses : I64BitEnum<"Uses", "what code needs from its dispatch",
  !listconcat([I64BitEnumCaseNone<"None", "none">],
              !foreach(i, !range(KABI_UseNames),
                       I64BitEnumCaseBit<KABI_UseNames[i][0], i,
                                         KABI_UseNames[i][1]>))> {
  let cppNamespace = "::kabi";
  let separator = ", ";
}

def KABI_MathFlags : I32BitEnum<"MathFlags", "what floating-point code may assume", [
  I32BitEnumCaseNone<"None", "none">,
  I32BitEnumCaseBit<"Daz", 0, "daz">,
  I32BitEnumCaseBit<"FiniteOnly", 1, "finite_only">,
  I32BitEnumCaseBit<"UnsafeMath", 2, "unsafe_math">,
  I32BitEnumCaseBit<"UnsafeSqrt", 3, "unsafe_sqrt">
]> {
  let cppNamespace = "::kabi";
}

#endif // KABI_DIALECT_KABIBASE_TD
