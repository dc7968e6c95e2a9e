//===- Passes.td - The options of a compilation ------------*- tablegen -*-===//

#ifndef KABI_COMPILER_PASSES_TD
#define KABI_COMPILER_PASSES_TD

include "mlir/Pass/PassBase.td"

def AttachTargetPass : Pass<"kabi-attach-target", "::mlir::ModuleOp"> {
  let summary = "Says which modules kabi compiles, and how";
  let description = [{
    Gives a `#kabi.target` to each `gpu.module` that has no target, or whose only
    target is a `#rocdl.target` or a `#kabi.target`. Options that are given
    override what that target says. Modules for other targets are left alone.

    `kabi-lower-to-hsaco`, `kabi-compile` and the other front ends take these
    same options.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "Processor and target features, as in gfx942 or gfx90a:xnack-">,
    Option<"abi", "abi", "std::string", "",
           "What may change: preserve (the default), reorder or pack">,
    Option<"codeObjectVersion", "code-object-version", "unsigned", "0",
           "4, 5 or 6; by default the input's, or else 6">,
    Option<"waveSize", "wave-size", "unsigned", "0",
           "32 or 64; by default the input's, or else the chip's">,
    Option<"maxPreload", "max-preload", "int", "-1",
           "Most dwords to preload in any kernel; 0 turns preloading off">,
    Option<"hostExtension", "host-extension", "bool", "false",
           "In pack, let the host widen i1, i8 and i16 arguments to 4 bytes">,
    Option<"keepFlat", "keep-flat", "bool", "false",
           "Do not promote pointers that are loaded from memory">,
    Option<"allowRecursion", "allow-recursion", "bool", "false",
           "Accept recursion, for which the launcher must size the stack">,
    Option<"features", "features", "std::string", "",
           "Further LLVM target features, as in +cumode">,
    Option<"deviceLibs", "device-libs", "std::string", "",
           "Folder of the ROCm device libraries">,
    ListOption<"link", "link", "std::string",
               "Bitcode files in which to look for undefined functions">
  ];
  let dependentDialects = ["::kabi::KABIDialect"];
}

#endif // KABI_COMPILER_PASSES_TD
