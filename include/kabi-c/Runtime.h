//===- Runtime.h - Packing launches from a launch plan ------------*- C -*-===//
//
// Callers give arguments in the kernel's source signature, whatever its ABI
// mode. An open plan never changes, so any number of threads may use it, and
// only opening one allocates memory. The library does not link LLVM or HIP.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_C_RUNTIME_H
#define KABI_C_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The launch plan of one code object.
typedef struct KabiPlan KabiPlan;

/// One kernel of a plan. It and its strings live until the plan is closed.
typedef struct KabiKernel KabiKernel;

/// A function that fails leaves the buffers that it was to fill as they were.
typedef enum KabiStatus {
  KabiSuccess = 0,
  KabiErrorMalformed,
  KabiErrorNoPlan,
  KabiErrorNewerVersion,
  KabiErrorArgumentCount,
  KabiErrorShortBuffer,
  KabiErrorShortParams,
  KabiErrorInvalidDispatch,
  KabiErrorMissingRuntimeValue,
  KabiErrorPartialGroup,
} KabiStatus;

/// Returns a static description of `status`.
const char *kabiStatusGetMessage(KabiStatus status);

//===----------------------------------------------------------------------===//
// Plans
//===----------------------------------------------------------------------===//

/// Opens the plan in a code object, whose bytes need not be trusted, aligned or
/// kept. The caller closes `*plan`. On failure `*plan` is null, and the reason
/// goes to `message` as snprintf would write it; `messageSize` may be 0.
KabiStatus kabiPlanOpen(const void *codeObject, size_t size, KabiPlan **plan,
                        char *message, size_t messageSize);

/// The same for a stored plan alone: the descriptor of the object's note. That
/// does not say which kernels need whole groups, so the caller sees to it.
KabiStatus kabiPlanOpenStored(const void *stored, size_t size, KabiPlan **plan,
                              char *message, size_t messageSize);

/// Frees `plan`, which may be null.
void kabiPlanClose(KabiPlan *plan);

size_t kabiPlanGetNumKernels(const KabiPlan *plan);

/// Returns null if `index` is out of range.
const KabiKernel *kabiPlanGetKernel(const KabiPlan *plan, size_t index);

/// Returns the kernel that has `name` in the source, or null.
const KabiKernel *kabiPlanFindKernel(const KabiPlan *plan, const char *name);

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

typedef enum KabiAbi {
  KabiAbiPreserve,
  KabiAbiReorder,
  KabiAbiPack,
  KabiAbiPrecompute,
} KabiAbi;

typedef enum KabiValueKind {
  KabiValueInteger,
  KabiValueFloat,
  KabiValueBFloat16,
  KabiValuePointer,
  /// A struct, array, vector or other value that is given as its bytes.
  KabiValueBytes,
} KabiValueKind;

/// One argument of the source signature.
typedef struct KabiArgument {
  const char *name;
  /// The type as MLIR spells it.
  const char *type;
  KabiValueKind kind;
  uint32_t size;
  uint32_t align;
  /// How many leading bits hold the value. No byte after them is read.
  uint32_t bits;
  /// The rank of the memref whose descriptor starts here, or -1.
  int32_t memrefRank;
} KabiArgument;

/// Returns the kernel's name in the source.
const char *kabiKernelGetName(const KabiKernel *kernel);

/// Returns the name to give to hipModuleGetFunction. HSA wants ".kd" after it.
const char *kabiKernelGetSymbol(const KabiKernel *kernel);

KabiAbi kabiKernelGetAbi(const KabiKernel *kernel);

size_t kabiKernelGetNumArguments(const KabiKernel *kernel);

/// Returns null if `index` is out of range.
const KabiArgument *kabiKernelGetArgument(const KabiKernel *kernel,
                                          size_t index);

/// Returns the size of the kernarg segment, hidden fields included.
size_t kabiKernelGetSegmentSize(const KabiKernel *kernel);

/// Returns the alignment that the segment needs in a dispatch: at least 16.
size_t kabiKernelGetSegmentAlign(const KabiKernel *kernel);

/// Returns the size to give with HIP's `extra` buffer. That is the segment's,
/// except that HIP wants 0 if it reads no parameter, and only then.
size_t kabiKernelGetExtraSize(const KabiKernel *kernel);

/// Returns how many pointers HIP reads from `kernelParams`.
size_t kabiKernelGetNumParams(const KabiKernel *kernel);

//===----------------------------------------------------------------------===//
// Packing
//===----------------------------------------------------------------------===//

/// Writes the whole kernarg segment to `buffer`, with zero in padding, spare
/// bits and hidden fields. `arguments` holds a pointer to each source argument;
/// those of dead arguments are not followed. Nothing needs to be aligned, and
/// no argument may lie in `buffer`.
KabiStatus kabiKernelPack(const KabiKernel *kernel,
                          const void *const *arguments, size_t numArguments,
                          void *buffer, size_t bufferSize);

/// Packs as kabiKernelPack does, and makes `params`, which has room for
/// `numParams` pointers, HIP's `kernelParams`. They point into `buffer`.
KabiStatus kabiKernelPackParams(const KabiKernel *kernel,
                                const void *const *arguments,
                                size_t numArguments, void *buffer,
                                size_t bufferSize, void **params,
                                size_t numParams);

//===----------------------------------------------------------------------===//
// Hidden fields, for callers that write their own HSA dispatch packets
//===----------------------------------------------------------------------===//

/// The hidden fields that do not follow from a dispatch's geometry.
typedef enum KabiRuntimeField {
  KabiRuntimePrintfBuffer,
  KabiRuntimeHostcallBuffer,
  KabiRuntimeMultigridSyncArg,
  KabiRuntimeHeapV1,
  KabiRuntimeDefaultQueue,
  KabiRuntimeCompletionAction,
  KabiRuntimePrivateBase,
  KabiRuntimeSharedBase,
  KabiRuntimeQueuePtr,
} KabiRuntimeField;

typedef struct KabiRuntimeValue {
  KabiRuntimeField field;
  /// An address, or the upper 32 bits of one for the two bases.
  uint64_t value;
} KabiRuntimeValue;

typedef struct KabiDispatch {
  /// In work-items, as in the packet. Both sizes are 1 in an unused dimension.
  uint32_t gridSize[3];
  uint16_t groupSize[3];
  /// 1, 2 or 3.
  uint16_t dimensions;
  uint64_t globalOffset[3];
  uint32_t dynamicLdsSize;
  /// Must give each field that the kernel needs, if only as an explicit 0.
  const KabiRuntimeValue *runtimeValues;
  size_t numRuntimeValues;
} KabiDispatch;

bool kabiKernelNeedsRuntimeField(const KabiKernel *kernel,
                                 KabiRuntimeField field);

/// Writes the hidden fields of a segment that has been packed already. As HIP
/// does, it refuses a partial group for a kernel that needs whole ones.
KabiStatus kabiKernelFillHiddenFields(const KabiKernel *kernel,
                                      const KabiDispatch *dispatch,
                                      void *buffer, size_t bufferSize);

#ifdef __cplusplus
}
#endif

#endif // KABI_C_RUNTIME_H
