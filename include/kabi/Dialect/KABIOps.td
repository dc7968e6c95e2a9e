//===- KABIOps.td - Kernels, their reads and launches ------*- tablegen -*-===//

#ifndef KABI_DIALECT_KABIOPS_TD
#define KABI_DIALECT_KABIOPS_TD

include "kabi/Dialect/KABIAttrs.td"
include "mlir/Dialect/GPU/IR/GPUBase.td"
include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class KABI_Op<string mnemonic, list<Trait> traits = []>
    : Op<KABI_Dialect, mnemonic, traits>;

class KABI_EnumAttr<EnumInfo info, string keyword>
    : EnumAttr<KABI_Dialect, info, keyword> {
  let assemblyFormat = "$value";
}
def KABI_ImplicitAttr : KABI_EnumAttr<KABI_Implicit, "implicit">;
def KABI_AbiAttr : KABI_EnumAttr<KABI_Abi, "abi">;
def KABI_ExtensionAttr : KABI_EnumAttr<KABI_Extension, "extension">;

def KABI_Count : ConfinedAttr<I32Attr, [IntNonNegative]>;
def KABI_ConstantPointer : LLVM_PointerInAddressSpace<4>;

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def KABI_KernelOp : KABI_Op<"kernel", [
    AffineScope, AutomaticAllocationScope, FunctionOpInterface,
    HasParent<"::mlir::gpu::GPUModuleOp">, IsolatedFromAbove]> {
  let summary = "a kernel and its source signature";
  let description = [{
    The signature is what callers pass, and no rewrite changes it. The body has
    no block arguments: it reads arguments with `kabi.arg` and `kabi.byref`.
    Once `kabi-assign-layout` has run, `layout` says where their bytes lie.

    ```mlir
    kabi.kernel @scale(data: memref<?xf32>, factor: f32) max_preload 8 {
      %data = kabi.arg 0 : memref<?xf32>
      %factor = kabi.arg 1 : f32
      ...
      kabi.return
    }
    ```

    `abi` gives the kernel a mode of its own, in place of the target's, and
    `max_preload` caps the dwords that are preloaded. Other attributes, such as
    `rocdl.flat_work_group_size` or `passthrough`, go to the lowered function.

    Constraints:
    - There are at most 65,536 arguments, which take at most 1 MiB.
    - The name is not empty, and has no NUL character.
    - Other attributes are valid on an `llvm.func`, and leave its type, linkage
      and calling convention to lowering.
    - Each slot of the layout lies within one argument, or one field of a
      memref's descriptor.
    - An extended slot holds an integer argument of at most 16 bits.
    - In `preserve` and `reorder` the slots are the whole arguments, in order.
    - In `preserve` those that are not empty are at their stock offsets.
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    KABI_ArgumentArrayAttr:$signature,
    OptionalAttr<KABI_AbiAttr>:$abi,
    OptionalAttr<KABI_Count>:$max_preload,
    OptionalAttr<KABI_LayoutAttr>:$layout,
    OptionalAttr<StrAttr>:$sym_visibility
  );
  let regions = (region MinSizedRegion<1>:$body);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name,
                   "::llvm::ArrayRef<::mlir::Attribute>":$signature)>
  ];
  let assemblyFormat = [{
    `` custom<Visibility>($sym_visibility) $sym_name
    `` custom<Signature>($signature)
    (`abi` $abi^)? (`max_preload` $max_preload^)? (`layout` $layout^)?
    attr-dict-with-keyword $body
  }];
  let hasVerifier = 1;
  let useCustomPropertiesEncoding = 1;
  let extraClassDeclaration = [{
    /// Returns the kernel's own mode, or else that of its target.
    Abi getMode();

    /// Whether some pointers that it loads are not to be promoted.
    bool keepsLoadedPointersFlat();

    ArgumentAttr getSourceArgument(unsigned index) {
      return ::llvm::cast<ArgumentAttr>(getSignature()[index]);
    }

    /// The name that the code object exports.
    std::string getExportedName(Abi abi) {
      return (getSymName() + getSymbolSuffix(plan::Abi(abi))).str();
    }

    /// Returns the three sizes that every group has, or none.
    ::llvm::ArrayRef<int32_t> getRequiredGroupSize();

    // To generic code a kernel is a function of no arguments, so that none of
    // it looks for block arguments or edits the signature.
    ::mlir::FunctionType getFunctionType() {
      return ::mlir::FunctionType::get(getContext(), {}, {});
    }
    void setFunctionTypeAttr(::mlir::TypeAttr) {}
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() { return {}; }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return {}; }
    ::mlir::Region *getCallableRegion() { return &getBody(); }
    ::mlir::ArrayAttr getArgAttrsAttr() { return {}; }
    ::mlir::ArrayAttr getResAttrsAttr() { return {}; }
    void setArgAttrsAttr(::mlir::ArrayAttr) {}
    void setResAttrsAttr(::mlir::ArrayAttr) {}
    ::mlir::Attribute removeArgAttrsAttr() { return {}; }
    ::mlir::Attribute removeResAttrsAttr() { return {}; }
  }];
}

def KABI_ReturnOp : KABI_Op<"return", [
    HasParent<"KernelOp">, Pure, ReturnLike, Terminator]> {
  let summary = "ends a kernel";
  let description = [{
    Ends the work-item that runs it. Kernels have no results.
  }];
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Reading arguments by their source types
//===----------------------------------------------------------------------===//

// An operation that names an argument of the kernel around it.
class KABI_ArgumentOp<string mnemonic>
    : KABI_Op<mnemonic, [Pure, DeclareOpInterfaceMethods<OpAsmOpInterface,
                                                         ["getAsmResultNames"]>]> {
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ArgumentAttr getSource();
  }];
  let extraClassDefinition = [{
    ArgumentAttr $cppClass::getSource() {
      return (*this)->getParentOfType<KernelOp>().getSourceArgument(getIndex());
    }
    void $cppClass::getAsmResultNames(::mlir::OpAsmSetValueNameFn setName) {
      nameAfterArgument(*this, getIndex(), setName);
    }
  }];
}

def KABI_ArgOp : KABI_ArgumentOp<"arg"> {
  let summary = "the value of an explicit argument";
  let description = [{
    ```mlir
    %count = kabi.arg 2 : i32
    ```

    Constraints: the enclosing kernel has that argument, it is not `byref`, and
    it has the result's type.
  }];
  let arguments = (ins KABI_Count:$index);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$index attr-dict `:` type($result)";
}

def KABI_ByRefOp : KABI_ArgumentOp<"byref"> {
  let summary = "a reference to a `byref` argument";
  let description = [{
    ```mlir
    %job = kabi.byref 0 : !kabi.ref<!llvm.struct<(i32, array<8 x f32>)>>
    ```

    Constraints:
    - The enclosing kernel has that argument, it is `byref`, and it has the type
      referred to.
    - Only `kabi.field` and `kabi.address` use the reference.
  }];
  let arguments = (ins KABI_Count:$index);
  let results = (outs KABI_RefType:$result);
  let assemblyFormat = "$index attr-dict `:` qualified(type($result))";
}

// An operation that selects a part of a byref argument by a path of indices.
class KABI_PartOp<string mnemonic, list<Trait> traits = []>
    : KABI_Op<mnemonic, !listconcat([NoMemoryEffect], traits)> {
  let arguments = (ins
    KABI_RefType:$ref,
    Variadic<AnySignlessIntegerOrIndex>:$indices,
    DenseI64ArrayAttr:$path
  );
  let hasVerifier = 1;
}

def KABI_FieldOp : KABI_PartOp<"field"> {
  let summary = "reads a field of a `byref` argument";
  let description = [{
    Each index steps into a struct or an array. An index of an array may be a
    run-time value; it is unsigned, and the behaviour is undefined unless it is
    within that array. Only such an array then has to stay in one piece.

    ```mlir
    %count = kabi.field %job[0] : !kabi.ref<...> -> i32
    %weight = kabi.field %job[1, %i : index] : !kabi.ref<...> -> f32
    ```

    Constraints:
    - The reference comes straight from `kabi.byref`.
    - Constant indices are in range, and only arrays take run-time indices.
    - The result has the type of the field.
  }];
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $ref `` custom<Path>($indices, type($indices), $path) attr-dict
    `:` qualified(type($ref)) `->` type($result)
  }];
}

def KABI_AddressOp : KABI_PartOp<"address"> {
  let summary = "the address of a `byref` argument, or of a part of it";
  let description = [{
    The path is as for `kabi.field`, and may be empty. The pointer may be used
    to read the selected part, and nothing beside it. It is never written to.

    ```mlir
    %weights = kabi.address %job[1] : !kabi.ref<...>
    ```

    Constraints: as for the reference and the path of `kabi.field`.
  }];
  let results = (outs KABI_ConstantPointer:$result);
  let assemblyFormat = [{
    $ref `` custom<Path>($indices, type($indices), $path) attr-dict
    `:` qualified(type($ref))
  }];
}

//===----------------------------------------------------------------------===//
// Reading arguments by their bytes
//===----------------------------------------------------------------------===//

def KABI_ReadOp : KABI_ArgumentOp<"read"> {
  let summary = "reads bytes of an argument as a value";
  let description = [{
    Splitting turns the typed reads into this form. The bytes start at an offset
    into the source argument, and need not match one of its fields. The bytes of
    a memref are its descriptor.

    ```mlir
    %dst = kabi.read 0[120] : !llvm.ptr<1>
    ```

    Constraints: the result has an LLVM type, whose bytes lie within the
    argument, or within one field of a memref's descriptor.
  }];
  let arguments = (ins KABI_Count:$index, KABI_Count:$offset);
  let results = (outs LLVM_Type:$result);
  let assemblyFormat = "$index `` `[` $offset `]` attr-dict `:` type($result)";
  let extraClassDeclaration = [{
    ArgumentAttr getSource();

    /// Whether the attributes of the argument speak of the result. Those of a
    /// struct are about its own bytes, and never hold for its fields.
    bool hasSourceAttrs();
  }];
}

def KABI_SpanOp : KABI_ArgumentOp<"span"> {
  let summary = "the address of bytes of an argument that stay together";
  let description = [{
    Points to the first byte of a half-open range, which the layout keeps in the
    segment in one piece, aligned as it is in the source. The pointer may be
    used to read that range, and nothing beside it.

    ```mlir
    %table = kabi.span 1[16, 400]
    ```

    Constraints: the range lies within the argument, which is not a memref.
  }];
  let arguments = (ins KABI_Count:$index, KABI_Count:$begin, KABI_Count:$end);
  let results = (outs KABI_ConstantPointer:$result);
  let assemblyFormat = "$index `` `[` $begin `,` $end `]` attr-dict";
}

def KABI_ExtendedOp : KABI_ArgumentOp<"extended"> {
  let summary = "a narrow integer argument, widened to 32 bits";
  let description = [{
    The layout decides whether the host or the kernel does the widening.

    ```mlir
    %bias = kabi.extended sext 2
    ```

    Constraints: the argument is an integer of at most 16 bits, not `byref`.
  }];
  let arguments = (ins KABI_ExtensionAttr:$extension, KABI_Count:$index);
  let results = (outs I32:$result);
  let assemblyFormat = "$extension $index attr-dict";
}

//===----------------------------------------------------------------------===//
// What the host computes
//===----------------------------------------------------------------------===//

def KABI_HostInteger : Type<
    And<[AnySignlessInteger.predicate, CPred<"$_self.getIntOrFloatBitWidth() <= 64">]>,
    "integer of at most 64 bits", "::mlir::IntegerType">;

def KABI_ComputedOp : KABI_Op<"computed", [Pure]> {
  let summary = "a value that the host has computed from the arguments";
  let description = [{
    Reads a step of the kernel's `kabi.steps`, which gets a slot of its own.

    ```mlir
    %count = kabi.computed 2 : i32
    ```

    Constraints: the enclosing kernel has that step, with the result's width.
  }];
  let arguments = (ins KABI_Count:$step);
  let results = (outs KABI_HostInteger:$result);
  let assemblyFormat = "$step attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def KABI_Log2Op : KABI_Op<"log2", [Pure, SameOperandsAndResultType]> {
  let summary = "the binary logarithm of an unsigned integer, rounded up";
  let description = [{
    That of 0 is 0. `kabi-precompute` lowers it, on the host or the device.

    ```mlir
    %shift = kabi.log2 %divisor : i32
    ```
  }];
  let arguments = (ins KABI_HostInteger:$value);
  let results = (outs KABI_HostInteger:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
}

def KABI_ReciprocalOp : KABI_Op<"reciprocal", [Pure, SameOperandsAndResultType]> {
  let summary = "the multiplier that stands for a division";
  let description = [{
    The low bits of 2 to the power of `exponent`, at most 128, over `divisor`,
    rounded up; or 0 if the divisor is. Only the host computes it, so the operands
    must depend on arguments alone.

    ```mlir
    %multiplier = kabi.reciprocal %divisor, %exponent : i32
    ```
  }];
  let arguments = (ins KABI_HostInteger:$divisor, KABI_HostInteger:$exponent);
  let results = (outs KABI_HostInteger:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def KABI_GuardOp : KABI_Op<"guard", [Pure]> {
  let summary = "whether arguments allow a kernel's fast path";
  let description = [{
    Gives `limit`, which is not 0, if each of the values, read as unsigned, is below
    2^31; otherwise 0. Only the host computes it, so the operands must depend on
    arguments alone.

    ```mlir
    %limit = kabi.guard %groups if %count, %stride : i64, i64
    ```
  }];
  let arguments = (ins I32:$limit, Variadic<KABI_HostInteger>:$values);
  let results = (outs I32:$result);
  let assemblyFormat = "$limit `if` $values attr-dict `:` type($values)";
}

//===----------------------------------------------------------------------===//
// Implicit arguments
//===----------------------------------------------------------------------===//

def KABI_ImplicitOp : KABI_Op<"implicit", [
    Pure, DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "an implicit argument, by name";
  let description = [{
    Valid in kernels and in the functions that they call.

    | Name | Type | Value |
    |---|---|---|
    | `block_count_x`, `_y`, `_z` | `i32` | whole groups in the grid |
    | `group_size_x`, `_y`, `_z` | `i16` | work-items in a whole group |
    | `remainder_x`, `_y`, `_z` | `i16` | work-items in the last, partial group |
    | `global_offset_x`, `_y`, `_z` | `i64` | OpenCL's global offset |
    | `grid_dims` | `i16` | dimensions of the grid |
    | `dynamic_lds_size` | `i32` | bytes of LDS that the launch asked for |
    | `private_base`, `shared_base` | `i32` | high halves of the apertures |
    | `printf_buffer`, `hostcall_buffer`, `multigrid_sync_arg`, `heap_v1`, `default_queue`, `completion_action`, `queue_ptr` | `!llvm.ptr<1>` | objects that the runtime owns |
    | `workgroup_size_x`, `_y`, `_z` | `i16` | the group size in the dispatch packet |
    | `grid_size_x`, `_y`, `_z` | `i32` | work-items in the grid, in the dispatch packet |
    | `dispatch_id` | `i64` | the index of the packet in its queue |
    | `dispatch_ptr` | `!llvm.ptr<4>` | the dispatch packet |
    | `block_ptr` | `!llvm.ptr<4>` | the implicit block, which then keeps its stock layout |
    | `segment_ptr` | `!llvm.ptr<4>` | the kernarg segment, which then keeps its stock layout |

    ```mlir
    %size = kabi.implicit group_size_x : i16
    ```

    Constraints: the result has the type in the table.
  }];
  let arguments = (ins KABI_ImplicitAttr:$field);
  let results = (outs AnyType:$result);
  let builders = [OpBuilder<(ins "Implicit":$field)>];
  let assemblyFormat = "$field attr-dict `:` type($result)";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

def KABI_LaunchSize : AnyTypeOf<[Index, I32, I64]>;

def KABI_LaunchOp : KABI_Op<"launch", [
    AttrSizedOperandSegments, GPU_AsyncOpInterface,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "launches a kernel in its source signature";
  let description = [{
    Takes one operand for each source argument, whatever the layout is. A
    `byref` argument is given as a value of its type, or as an `!llvm.ptr` to
    its bytes. A memref may be given as the fields of its descriptor. Tokens,
    streams and clusters are as for `gpu.launch_func`.

    ```mlir
    kabi.launch @kernels::@scale blocks(%n, %c1, %c1) threads(%c64, %c1, %c1)
        : index args(%data, %factor : memref<?xf32>, f32)
    ```

    Constraints:
    - The launch is host code, outside any `gpu.module`.
    - The symbol is a `kabi.kernel`, whose signature the operands match.
    - There are three block counts, three thread counts, and no or three cluster
      sizes, all of one type.
  }];
  let arguments = (ins
    Variadic<GPU_AsyncToken>:$asyncDependencies,
    SymbolRefAttr:$kernel,
    Variadic<KABI_LaunchSize>:$clusters,
    Variadic<KABI_LaunchSize>:$blocks,
    Variadic<KABI_LaunchSize>:$threads,
    Optional<I32>:$dynamicLds,
    Variadic<AnyType>:$kernelOperands,
    Optional<AnyType>:$stream
  );
  let results = (outs Optional<GPU_AsyncToken>:$asyncToken);
  let assemblyFormat = [{
    `` custom<Async>(type($asyncToken)) (` ` `[` $asyncDependencies^ `]`)? $kernel
    (`on` $stream^ `:` type($stream))?
    (`clusters` `(` $clusters^ `)`)?
    `blocks` `(` $blocks `)` `threads` `(` $threads `)` `:`
    custom<SizeType>(ref($clusters), ref($blocks), ref($threads),
                     type($clusters), type($blocks), type($threads))
    (`dynamic_lds` $dynamicLds^)?
    (`args` `(` $kernelOperands^ `:` type($kernelOperands) `)`)? attr-dict
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Code that stays LLVM IR
//===----------------------------------------------------------------------===//

def KABI_BodyOp : KABI_Op<"body", [
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "runs the part of a kernel that is LLVM IR";
  let description = [{
    MLIR cannot hold all that LLVM IR says, so a body stays a function of a
    `kabi.bitcode`, and is put back in its kernel after lowering. The kernel
    computes its operands, which are listed in the order of need.

    The rest says what LLVM's analyses know of the function, and is absent until
    `kabi-optimize-bodies` has run:

    | Keyword | Says |
    |---|---|
    | `uses` | what it needs from the dispatch, with all that it calls |
    | `reads` | through which operands it only reads, and which bytes |
    | `global` | if it loads flat pointers, through which operands those are global |
    | `paths` | if it has a fast path, who uses each operand: 1 for the general path, 2 for the fast one, which runs only if the kernel's `kabi.guard` holds, and 3 for both |
    | `note` | for remarks: why it has no fast path, or what that leaves out |

    ```mlir
    kabi.body "pick" in @unit0(%out, %table : !llvm.ptr<1>, !llvm.ptr<4>)
        uses <stack> reads [#kabi.extent<1 from 0 to 32>]
    ```

    Constraints:
    - It is in a kernel, which has no other.
    - The symbol is a `kabi.bitcode` of bodies.
    - `reads` and `global` name operands that are pointers.
  }];
  let arguments = (ins
    StrAttr:$function,
    FlatSymbolRefAttr:$unit,
    Variadic<LLVM_Type>:$values,
    OptionalAttr<KABI_UsesAttr>:$uses,
    OptionalAttr<TypedArrayAttrBase<KABI_ExtentAttr, "extents">>:$reads,
    OptionalAttr<DenseI32ArrayAttr>:$global_roots,
    OptionalAttr<DenseI8ArrayAttr>:$paths,
    OptionalAttr<StrAttr>:$note
  );
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$function, "::llvm::StringRef":$unit,
                   "::mlir::ValueRange":$values), [{
      build($_builder, $_state, function, unit, values, {}, {}, {}, {}, {});
    }]>
  ];
  let assemblyFormat = [{
    $function `in` $unit `(` ($values^ `:` type($values))? `)` (`uses` $uses^)?
    (`reads` $reads^)? (`global` $global_roots^)? (`paths` $paths^)?
    (`note` $note^)? attr-dict
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    enum Path : int8_t { General = 1, Fast = 2, BothPaths = 3 };

    ::llvm::SmallVector<ExtentAttr> getExtents() {
      if (!getReads())
        return {};
      return ::llvm::to_vector(getReadsAttr().getAsRange<ExtentAttr>());
    }

    /// Returns the body of a kernel, which may be lowered, or null.
    static BodyOp find(::mlir::Operation *kernel);

    /// Whether the kernel does no more than compute the operands. What LLVM
    /// inferred of the body then holds for the kernel too.
    bool isAlone();
  }];
}

def KABI_BitcodeOp : KABI_Op<"bitcode", [
    HasParent<"::mlir::gpu::GPUModuleOp">, Symbol]> {
  let summary = "LLVM bitcode that defines functions of this module";
  let description = [{
    With `bodies`, it holds the functions that `kabi.body` runs, and all that
    they need. Without it, this is a library: a declaration points here with
    `kabi.defined_in`, and each kernel gets the part that it calls.

    ```mlir
    kabi.bitcode @unit0 bodies "BC\C0\DE..."
    ```

    Constraints: the data starts as bitcode does, and is within the nesting
    limit.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, UnitAttr:$bodies, StrAttr:$data);
  let assemblyFormat = "$sym_name (`bodies` $bodies^)? $data attr-dict";
  let hasVerifier = 1;
}

#endif // KABI_DIALECT_KABIOPS_TD
