//===- Compiler.h - Compiling, inspecting and running -------------*- C -*-===//
//
// libkabi.so holds these functions, those of Runtime.h, and an LLVM that no
// other code in the process can see.
//
// Any function may be called from several threads at once; calls on one module
// or program take turns. No function keeps a pointer that it is given, and none
// leaves a thread running. Strings end in a NUL.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_C_COMPILER_H
#define KABI_C_COMPILER_H

#include "kabi-c/Runtime.h"

// C may pass any value for an enum, which C++ allows only with a fixed type.
#ifdef __cplusplus
#define KABI_ENUM_BASE : unsigned
extern "C" {
#else
#define KABI_ENUM_BASE
#endif

/// Grows when functions or enumerators are added. Nothing is changed or removed
/// under one soname.
#define KABI_API_VERSION 2

/// Returns the KABI_API_VERSION that the library was built with.
uint32_t kabiGetApiVersion(void);

/// These return static strings, such as "0.1.0" and "22.1.8".
const char *kabiGetVersion(void);
const char *kabiGetLLVMVersion(void);

/// The bytes of a file, which need not end in a NUL.
typedef struct KabiInput {
  const void *data;
  size_t size;
  /// What diagnostics call the file. It may be null.
  const char *name;
} KabiInput;

/// A setting, spelled as on the command line: {"chip", "gfx942"}, or
/// {"keep-flat", "true"}. A function fails on one that it does not know.
typedef struct KabiOption {
  const char *name;
  const char *value;
} KabiOption;

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// What one call produced. It is never null, and never changes. The caller
/// destroys it; all that it points to lives until then.
typedef struct KabiResult KabiResult;

typedef enum KabiSeverity {
  KabiSeverityError,
  KabiSeverityWarning,
  KabiSeverityRemark,
  /// Adds to the last diagnostic before it that is not a note.
  KabiSeverityNote,
} KabiSeverity;

typedef struct KabiDiagnostic {
  KabiSeverity severity;
  const char *message;
  /// Empty if unknown.
  const char *file;
  /// These count from 1, and are 0 if unknown.
  uint32_t line;
  uint32_t column;
} KabiDiagnostic;

/// A stage or a pass. The timings inside it follow it, at a greater depth.
typedef struct KabiTiming {
  const char *name;
  uint32_t depth;
  /// Wall time.
  double seconds;
} KabiTiming;

/// A call that failed has at least one error, and no data.
bool kabiResultSucceeded(const KabiResult *result);

/// Returns the output. A NUL follows it, which its size does not count.
const char *kabiResultGetData(const KabiResult *result);
size_t kabiResultGetSize(const KabiResult *result);

size_t kabiResultGetNumDiagnostics(const KabiResult *result);

/// Returns null if `index` is out of range.
const KabiDiagnostic *kabiResultGetDiagnostic(const KabiResult *result,
                                              size_t index);

/// There are none unless the call had the option "timing".
size_t kabiResultGetNumTimings(const KabiResult *result);

/// Returns null if `index` is out of range.
const KabiTiming *kabiResultGetTiming(const KabiResult *result, size_t index);

/// Frees `result`, which may be null.
void kabiResultDestroy(KabiResult *result);

//===----------------------------------------------------------------------===//
// Compiling
//
// The options are those of kabi-attach-target, where each "link" adds a file,
// and "threads", "remarks" and "timing".
//===----------------------------------------------------------------------===//

typedef enum KabiOutput KABI_ENUM_BASE {
  KabiOutputCodeObject,
  KabiOutputAssembly,
  KabiOutputLLVMIR,
  /// MLIR in the LLVM and ROCDL dialects.
  KabiOutputLoweredMlir,
  /// The kabi dialect, with layouts.
  KabiOutputLaidOutMlir,
  /// The kabi dialect, before any rewrite.
  KabiOutputRaisedMlir,
  /// The launch plan, as JSON and as a C header.
  KabiOutputPlan,
  KabiOutputHeader,
} KabiOutput;

/// Does what kabi-compile does, for MLIR or LLVM IR, as text or in binary.
KabiResult *kabiCompile(KabiInput input, KabiOutput output,
                        const KabiOption *options, size_t numOptions);

/// Gives the kernels their layouts, and leaves their bodies as they are. The
/// input is optimised LLVM IR, as text, of LLVM 22 or any later release. So is
/// the result, which that release's backend compiles.
KabiResult *kabiRewriteBoundary(KabiInput input, const KabiOption *options,
                                size_t numOptions);

/// Gives the code object for what a backend made of kabiRewriteBoundary's
/// result, or of KabiOutputLLVMIR. `object` may be linked already.
KabiResult *kabiFinishObject(KabiInput object);

/// Gives, as JSON, how an argument of `type` lies in memory, and what an array
/// for it must hold. `type` is spelled as in MLIR, and as in a KabiArgument.
KabiResult *kabiDescribeType(const char *type);

//===----------------------------------------------------------------------===//
// Modules
//
// These take the same options. A call that fails leaves the module as it was.
//===----------------------------------------------------------------------===//

/// An MLIR module, with a context of its own.
typedef struct KabiModule KabiModule;

/// Reads what kabiCompile does. If the options name a chip, they become the
/// target of the GPU modules. The caller destroys `*module`, which is null on
/// failure.
KabiResult *kabiModuleParse(KabiInput input, const KabiOption *options,
                            size_t numOptions, KabiModule **module);

/// Frees `module`, which may be null, and which no other call may be using.
void kabiModuleDestroy(KabiModule *module);

/// Runs a pipeline, written as for mlir-opt. `builtin.module(...)` around it
/// may be left out, and a lone pass needs no `gpu.module(...)`. Passes take
/// their settings from the pipeline, not from `options`.
KabiResult *kabiModuleRunPasses(KabiModule *module, const char *pipeline,
                                const KabiOption *options, size_t numOptions);

/// Runs the rest of kabi's pipeline on a copy of the module.
KabiResult *kabiModuleCompile(KabiModule *module, KabiOutput output,
                              const KabiOption *options, size_t numOptions);

typedef enum KabiModuleFormat KABI_ENUM_BASE {
  KabiModuleText,
  KabiModuleTextWithLocations,
  KabiModuleBytecode,
  /// JSON that lists the kernels with their layouts, and the binaries.
  KabiModuleContents,
} KabiModuleFormat;

KabiResult *kabiModulePrint(KabiModule *module, KabiModuleFormat format);

/// Returns the first object of the `gpu.binary` called `name`.
KabiResult *kabiModuleGetBinary(KabiModule *module, const char *name);

//===----------------------------------------------------------------------===//
// Inspecting
//
// The input is a code object from any compiler, a fat binary or a host file
// that holds one, and need not be trusted. The options are "chip", "filter" and
// "no-disassembly", as for kabi-inspect.
//===----------------------------------------------------------------------===//

typedef enum KabiReportFormat KABI_ENUM_BASE {
  KabiReportText,
  KabiReportSummary,
  KabiReportJson,
  KabiReportHtml,
  /// An element for each kernel, to embed in a page. The option "symbol" keeps
  /// one kernel.
  KabiReportHtmlFragments,
  KabiReportPlan,
  /// Takes the option "header-prefix".
  KabiReportHeader,
  /// For kabiPlanOpenStored. The plan of a kernel that another compiler made is
  /// derived from its metadata.
  KabiReportStoredPlan,
} KabiReportFormat;

/// Does what kabi-inspect does.
KabiResult *kabiInspect(KabiInput input, KabiReportFormat format,
                        const KabiOption *options, size_t numOptions);

/// Shows what changed, as KabiReportText or KabiReportHtml.
KabiResult *kabiInspectDiff(KabiInput before, KabiInput after,
                            KabiReportFormat format, const KabiOption *options,
                            size_t numOptions);

/// Returns the one code object in `input` that runs on `chip`, which may be a
/// target ID, or null for any. Fails if there are none, or several.
KabiResult *kabiExtractCodeObject(KabiInput input, const char *chip);

/// Likewise for a program or library, which has an object for each source file.
/// Each follows its size, which takes 8 little-endian bytes.
KabiResult *kabiExtractCodeObjects(KabiInput input, const char *chip);

//===----------------------------------------------------------------------===//
// Running on the CPU
//===----------------------------------------------------------------------===//

/// Kernels that are compiled for a chip, and can be run without one.
typedef struct KabiProgram KabiProgram;

/// Buffers in a simulated address space. Only one thread may use it at a time.
typedef struct KabiMemory KabiMemory;

/// Takes what kabiCompile does. The result's data is the launch plan, for
/// kabiPlanOpenStored. The caller destroys `*program`, which is null on
/// failure.
KabiResult *kabiProgramCreate(KabiInput input, const KabiOption *options,
                              size_t numOptions, KabiProgram **program);

/// Frees `program`, which may be null, and which no other call may be using.
void kabiProgramDestroy(KabiProgram *program);

/// Runs the kernel that has `name` in the source, on `arguments` as
/// kabiKernelPack takes them. The dispatch's runtime values are not used, and
/// those fields are zero. A fault is an error, and leaves `memory` as it then
/// was. With the option "check", so is any difference from what the untouched
/// source kernel does; "max-steps" bounds the run.
KabiResult *kabiProgramRun(KabiProgram *program, const char *name,
                           const void *const *arguments, size_t numArguments,
                           const KabiDispatch *dispatch, KabiMemory *memory,
                           const KabiOption *options, size_t numOptions);

/// The caller destroys the result.
KabiMemory *kabiMemoryCreate(void);

/// Frees `memory`, which may be null.
void kabiMemoryDestroy(KabiMemory *memory);

/// Adds a buffer of zeros, which faults call `name`, and returns its address.
uint64_t kabiMemoryAllocate(KabiMemory *memory, const char *name, size_t size);

/// Returns where the `size` bytes at `address` lie on the host, until the next
/// call that is given `memory`. Returns null unless one buffer has them all.
void *kabiMemoryGetBytes(KabiMemory *memory, uint64_t address, size_t size);

#ifdef __cplusplus
}
#endif

#endif // KABI_C_COMPILER_H
