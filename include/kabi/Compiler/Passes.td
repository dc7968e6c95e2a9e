//===- Passes.td - The options of a compilation ------------*- tablegen -*-===//

#ifndef KABI_COMPILER_PASSES_TD
#define KABI_COMPILER_PASSES_TD

include "mlir/Pass/PassBase.td"

// The list below is the one table of options. Each binds itself to its member
// of `TargetOptions`, which is how the tools and the C API learn of it.
class KABI_Option<string member, string flag, string type, string default, string help>
    : Option<member, flag, type, default, help, "bind(&TargetOptions::" # member # ")">;
class KABI_ListOption<string member, string flag, string type, string help>
    : ListOption<member, flag, type, help, "bind(&TargetOptions::" # member # ")">;

def AttachTargetPass : PassBase<"kabi-attach-target", "PassWithTargetOptions"> {
  let summary = "Says which modules kabi compiles, and how";
  let description = [{
    Gives a `#kabi.target` to each `gpu.module` that has no target, and one in
    place of each `#rocdl.target`. Options that are given override what a target
    says, also with `false` or an empty string. Of several targets, `chip` keeps
    one: that for the chip, or else the first. A module with a target for another
    vendor is left alone, with a warning if it also has one for AMD.

    A module keeps the wave size that its target or its functions state, or that
    their chip implies, unless `wave-size` is given. If the new chip lacks an
    implied size, the module must have no operation that may depend on it.

    `kabi-lower-to-hsaco`, `kabi-compile` and the other front ends take these
    same options.
  }];
  let options = [
    KABI_Option<"chip", "chip", "std::string", "",
                "Processor and target features, as in gfx942 or gfx90a:xnack-">,
    KABI_Option<"abi", "abi", "std::string", "",
                "What may change: preserve (the default), reorder, pack or precompute">,
    KABI_Option<"codeObjectVersion", "code-object-version", "unsigned", "0",
                "4, 5 or 6; by default the input's, or else 6">,
    KABI_Option<"waveSize", "wave-size", "unsigned", "0",
                "32 or 64; by default the input's, or else the chip's">,
    KABI_Option<"optLevel", "opt-level", "::kabi::Given<int>", "",
                "LLVM's optimisation level, 0 to 3; by default the input's, or else 3">,
    KABI_Option<"maxPreload", "max-preload", "::kabi::Given<int>", "",
                "Most dwords to preload in any kernel; 0 for none, -1 for no limit">,
    KABI_Option<"hostExtension", "host-extension", "::kabi::Given<bool>", "",
                "In pack, let the host widen i1, i8 and i16 arguments to 4 bytes">,
    KABI_Option<"keepFlat", "keep-flat", "::kabi::Given<bool>", "",
                "Do not promote pointers that are loaded from memory">,
    KABI_Option<"allowRecursion", "allow-recursion", "::kabi::Given<bool>", "",
                "Accept recursion, for which the launcher must size the stack">,
    KABI_Option<"features", "features", "::kabi::Given<std::string>", "",
                "Further LLVM target features, as in +cumode">,
    KABI_Option<"deviceLibs", "device-libs", "::kabi::Given<std::string>", "",
                "Folder of the ROCm device libraries">,
    KABI_ListOption<"link", "link", "std::string",
                    "Bitcode files in which to look for undefined functions">
  ];
  let dependentDialects = ["::kabi::KABIDialect"];
}

def SerializeEachTargetPass : Pass<"kabi-serialize-each-target", "::mlir::ModuleOp"> {
  let summary = "Compiles modules that have several targets";
  let description = [{
    The other passes leave a `gpu.module` with several `#kabi.target`s alone.
    This one follows them, and runs them on a copy for each target. The result
    is one `gpu.binary`, and launches that are right for each of its objects.

    If the targets would need different operands for a kernel that is launched,
    that kernel goes from `precompute` to `pack`, or on to `reorder`, until they
    do not. A remark says so.
  }];
}

#endif // KABI_COMPILER_PASSES_TD
