//===- KABIAttrs.td - Signatures, layouts and targets ------*- tablegen -*-===//

#ifndef KABI_DIALECT_KABIATTRS_TD
#define KABI_DIALECT_KABIATTRS_TD

include "kabi/Dialect/KABIBase.td"
include "mlir/IR/AttrTypeBase.td"

class KABI_Attr<string name, string keyword> : AttrDef<KABI_Dialect, name> {
  let mnemonic = keyword;
}

def KABI_RefType : TypeDef<KABI_Dialect, "Ref"> {
  let mnemonic = "ref";
  let summary = "a struct or array that lies in the kernarg segment";
  let description = [{
    Stands for the bytes of a `byref` argument. Unlike a pointer it has no
    address, so its fields can be passed apart.

    ```mlir
    !kabi.ref<!llvm.struct<(i32, array<4 x f32>)>>
    ```
  }];
  let parameters = (ins "::mlir::Type":$contents);
  let assemblyFormat = "`<` $contents `>`";
}

def KABI_ArgumentAttr : KABI_Attr<"Argument", "argument"> {
  let summary = "one argument of a source signature";
  let description = [{
    An optional name, a type, and LLVM parameter attributes. A `byref` argument
    travels as its bytes, like any other, but is read through `kabi.byref`, and
    may have an alignment above or below that of its type. With `kabi.index32`,
    the offset, sizes and strides of a memref take 4 bytes each.

    ```mlir
    #kabi.argument<job: byref !llvm.struct<(i32, ptr)> align 16>
    #kabi.argument<i8 {llvm.signext}>
    ```

    Constraints:
    - The type is an integer, index, float, complex, fixed vector, pointer,
      ranked strided memref, or a struct or array of LLVM types.
    - Pointers are in address spaces 0 to 8.
    - Types nest at most 256 deep, and take at most 1 MiB.
    - Only a `byref` argument has an alignment, which is a power of two.
    - A `byref` argument is not a memref.
    - Parameter attributes have values of the kind that LLVM expects. They do
      not say `byref` or `byval`, nor both `signext` and `zeroext`.
    - `kabi.metadata` holds only OpenCL's keys of the metadata.
  }];
  let parameters = (ins
    OptionalParameter<"::mlir::StringAttr">:$name,
    "::mlir::Type":$type,
    "bool":$byRef,
    "std::optional<uint64_t>":$align,
    OptionalParameter<"::mlir::DictionaryAttr">:$attrs
  );
  let builders = [
    AttrBuilderWithInferredContext<(ins "::mlir::Type":$type), [{
      return $_get(type.getContext(), ::mlir::StringAttr(), type, false,
                   std::nullopt, ::mlir::DictionaryAttr());
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Parses and prints the form without angle brackets.
    static ArgumentAttr parseBare(::mlir::AsmParser &parser);
    void printBare(::mlir::AsmPrinter &printer) const;

    /// Returns the parameter attribute `name`, or null.
    ::mlir::Attribute lookup(::llvm::StringRef name) const {
      return getAttrs() ? getAttrs().get(name) : ::mlir::Attribute();
    }
    ArgumentAttr withAttrs(const ::mlir::NamedAttrList &others) const {
      return get(getContext(), getName(), getType(), getByRef(), getAlign(),
                 others.empty() ? nullptr : others.getDictionary(getContext()));
    }
    /// The LLVM type of the argument's bytes.
    ::mlir::Type getStorageType() const;
    uint64_t getByteSize() const;
    uint64_t getByteAlignment() const;
  }];
}

def KABI_ArgumentArrayAttr
    : TypedArrayAttrBase<KABI_ArgumentAttr, "a source signature">;

def KABI_SlotAttr : KABI_Attr<"Slot", "slot"> {
  let summary = "a run of bytes in the kernarg segment, and its origin";
  let description = [{
    A slot holds bytes of one source argument, one hidden field, or the value of a
    step that the host computes. With `sext` or `zext`, the host widens a narrow
    integer to fill it. It is `preloaded` if all of it arrives in registers.

    ```mlir
    #kabi.slot<at 0 size 8 align 8 = arg 0[120] preloaded>
    #kabi.slot<at 8 size 4 align 4 = arg 2[0] sext preloaded>
    #kabi.slot<at 16 size 4 align 4 = step 3>
    #kabi.slot<at 12 size 2 align 2 = group_size_x>
    ```

    Constraints:
    - The alignment is a power of two, and divides the offset.
    - An implicit argument is a hidden field, and has that field's size.
    - An extended slot takes 4 bytes, aligned to 4, and a computed one 4 or 8.
  }];
  let parameters = (ins
    "uint32_t":$offset,
    "uint32_t":$size,
    "uint32_t":$align,
    "SlotSource":$source,
    "bool":$preloaded
  );
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Parses and prints the form without angle brackets.
    static SlotAttr parseBare(::mlir::AsmParser &parser);
    void printBare(::mlir::AsmPrinter &printer) const;

    uint64_t getEnd() const { return uint64_t(getOffset()) + getSize(); }
    std::optional<Implicit> getField() const { return getSource().field; }
    uint32_t getArgument() const { return getSource().argument; }
    uint32_t getArgumentOffset() const { return getSource().offset; }
    auto getExtension() const { return getSource().extension; }
  }];
}

def KABI_LayoutAttr : KABI_Attr<"Layout", "layout"> {
  let summary = "the machine layout of a kernel";
  let description = [{
    Gives the size and alignment of the kernarg segment, how many of its leading
    dwords are preloaded, and its slots in the order of the metadata's `.args`.
    `block` is where the implicit-argument pointer points, if code needs it.

    ```mlir
    #kabi.layout<pack, size 16, align 8, preload 4, [
      at 0 size 8 align 8 = arg 0[120] preloaded,
      at 8 size 4 align 4 = arg 0[112] preloaded,
      at 12 size 4 align 4 = arg 2[0] preloaded
    ]>
    ```

    Constraints:
    - The size is a multiple of 4 and at most 1 MiB.
    - The alignment is a power of two, at least 4 and at least that of any slot.
    - Slots, the preloaded dwords and `block` lie inside the segment.
    - `block` is a multiple of 8, and is not preloaded.
    - Slots do not overlap, and no hidden field has two.
    - Slots of arguments come before slots of hidden fields.
    - A slot is `preloaded` exactly if it is not empty and ends within the
      preloaded dwords.
    - Extended slots need `pack` or `precompute`, and computed ones `precompute`.
  }];
  let parameters = (ins
    "Abi":$abi,
    "uint32_t":$size,
    "uint32_t":$align,
    "uint32_t":$preloadDwords,
    "std::optional<uint32_t>":$block,
    ArrayRefParameter<"SlotAttr">:$slots
  );
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def KABI_StepsAttr : KABI_Attr<"Steps", "steps"> {
  let summary = "the integers that the host computes for each launch";
  let description = [{
    A table of [the launch plan's operations](launch-plan.md#steps), each with its
    width in bits. Operands are earlier steps, except that `constant` takes its
    low and high half, and `argument` a source argument and an offset into it.

    ```mlir
    #kabi.steps<[
      0 = argument(1, 0) : 32,
      1 = argument(2, 8) : 32,
      2 = mul(0, 1) : 32
    ]>
    ```

    Constraints:
    - There are at most 8,192 steps, of 1 to 64 bits.
    - On a kernel, an `argument` lies within the value of an argument, or of one
      field of its descriptor, which is no pointer.
  }];
  let parameters = (ins ArrayRefParameter<"plan::Step">:$steps);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def KABI_KernelAbiAttr : KABI_Attr<"KernelAbi", "kernel_abi"> {
  let summary = "what the host must know of a lowered kernel";
  let description = [{
    Lowering replaces a `kabi.kernel` by an `llvm.func` with machine arguments,
    and keeps its name, signature and layout here. The metadata and the launch
    plan are derived from this attribute.

    Constraints: the layout fits the signature, as for `kabi.kernel`.
  }];
  let parameters = (ins
    "::mlir::StringAttr":$name,
    "::mlir::ArrayAttr":$arguments,
    "LayoutAttr":$layout
  );
  let assemblyFormat = "`<` $name `,` $arguments `,` $layout `>`";
  let genVerifyDecl = 1;
}

def KABI_UsesAttr : KABI_Attr<"Uses", "uses"> {
  let summary = "what a function needs from its dispatch";
  let description = [{
    Summarises a function whose body is not in the IR. It lists implicit
    arguments by name, and these other needs:

    | Keyword | The function |
    |---|---|
    | `queue_register` | takes the queue pointer from its register |
    | `flat_scratch` | may reach its stack through a flat pointer |
    | `stack` | has stack objects, which the backend may move to LDS |
    | `lds_kernel_id` | may look LDS addresses up by kernel |
    | `dynamic_lds` | refers to dynamically sized LDS |
    | `local_address` | may leave a flat LDS or scratch address in memory |
    | `stock_block` | reads its hidden fields by loads that cannot be moved |

    ```mlir
    #kabi.uses<hostcall_buffer, stack>
    ```
  }];
  let parameters = (ins EnumParameter<KABI_Uses>:$value);
  let assemblyFormat = "`<` $value `>`";
}

def KABI_ExtentAttr : KABI_Attr<"Extent", "extent"> {
  let summary = "the bytes that a body reads through a pointer";
  let description = [{
    Gives the position of an operand of a `kabi.body`, and a half-open range of
    offsets from that pointer. The body does nothing else with the pointer.

    ```mlir
    #kabi.extent<2 from 0 to 32>
    ```
  }];
  let parameters = (ins "unsigned":$operand, "int32_t":$begin, "int32_t":$end);
  let assemblyFormat = "`<` $operand `from` $begin `to` $end `>`";
}

def KABI_TargetAttr : KABI_Attr<"Target", "target"> {
  let summary = "the chip and the ABI that a `gpu.module` is compiled for";
  let description = [{
    kabi's passes take their settings from this attribute, and leave modules
    without it alone. It implements `gpu::TargetAttrInterface`.

    ```mlir
    gpu.module @kernels [#kabi.target<chip = "gfx942:xnack-", abi = pack>] {}
    ```

    `math` has the flags of `#rocdl.target`, as in `math = daz|finite_only`. With
    `daz`, functions that choose no denormal mode flush `f32` denormals. The others
    select code in the device libraries: `finite_only` ignores infinities and NaN,
    and `unsafe_math` and `unsafe_sqrt` give up accuracy.

    Constraints:
    - `chip` is gfx900 or later, with only the target features that it has.
    - The chip supports `wave_size`.
    - `code_object_version` is 4, 5 or 6.
    - `opt_level` is at most 3.
    - `host_extension` needs `abi = pack` or `precompute`.
    - `features` are known to LLVM, each has a `+` or `-`, and none is a wave
      size.
  }];
  let parameters = (ins
    StringRefParameter<"processor, with any `:xnack+` or `:sramecc-`">:$chip,
    DefaultValuedParameter<"Abi", "Abi::Preserve", "ABI mode">:$abi,
    DefaultValuedParameter<"unsigned", "6", "4, 5 or 6">:$code_object_version,
    OptionalParameter<"std::optional<unsigned>",
                      "32 or 64; by default the chip's own">:$wave_size,
    OptionalParameter<"std::optional<unsigned>",
                      "most dwords to preload; 0 turns it off">:$max_preload,
    DefaultValuedParameter<"bool", "false",
                           "the host widens narrow integers">:$host_extension,
    DefaultValuedParameter<"bool", "false",
                           "accept a stack of unknown size">:$allow_recursion,
    StringRefParameter<"further LLVM features", "\"\"">:$features,
    StringRefParameter<"folder of the ROCm device libraries",
                       "\"\"">:$device_libs,
    DefaultValuedParameter<"unsigned", "3", "LLVM's optimisation level">:$opt_level,
    DefaultValuedParameter<"MathFlags", "MathFlags::None",
                           "what floating-point code may assume">:$math,
    OptionalArrayRefParameter<"::mlir::StringAttr",
                              "further bitcode files to link">:$link
  );
  let assemblyFormat = [{
    `<` struct($chip, $abi, $code_object_version, $wave_size, $max_preload,
               $host_extension, $allow_recursion, $features, $device_libs,
               $opt_level, $math)
        (`link` `[` $link^ `]`)? `>`
  }];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    Chip getChipInfo() const;
    /// Returns `wave_size`, or else the chip's own.
    unsigned getEffectiveWaveSize() const;
    /// Returns the chip's settings, `features` and the wave size, as LLVM's
    /// `target-features`.
    std::string getLLVMFeatures() const;
  }];
}

#endif // KABI_DIALECT_KABIATTRS_TD
