//===- Call.cpp - One launch, in the source signature ---------------------===//

#include "kabi/Run/Call.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi;

static Error checkArguments(const KabiKernel *kernel, const run::Call &call) {
  size_t count = kabiKernelGetNumArguments(kernel);
  if (call.arguments.size() != count)
    return createStringError(
        formatv("kernel '{0}' takes {1} arguments, but {2} were given",
                call.kernel, count, call.arguments.size()));
  for (auto [index, bytes] : enumerate(call.arguments)) {
    const KabiArgument *argument = kabiKernelGetArgument(kernel, index);
    if (8 * bytes.size() < argument->bits || bytes.size() > argument->size)
      return createStringError(formatv(
          "argument '{0}' of kernel '{1}' takes {2} bytes, but {3} were given",
          argument->name, call.kernel, argument->size, bytes.size()));
  }
  return Error::success();
}

Expected<std::vector<uint8_t>> run::packSegment(const KabiKernel *kernel,
                                                const Call &call) {
  if (Error error = checkArguments(kernel, call))
    return error;
  if (!call.launch.hasValidGroupSize())
    return createStringError("a group must have 1 to 1024 work-items");

  const exec::RuntimeFields &fields = call.fields;
  const KabiRuntimeValue values[] = {
      {KabiRuntimePrintfBuffer, fields.printfBuffer},
      {KabiRuntimeHostcallBuffer, fields.hostcallBuffer},
      {KabiRuntimeMultigridSyncArg, fields.multigridSyncArg},
      {KabiRuntimeHeapV1, fields.heap},
      {KabiRuntimeDefaultQueue, fields.defaultQueue},
      {KabiRuntimeCompletionAction, fields.completionAction},
      {KabiRuntimePrivateBase, fields.privateBase},
      {KabiRuntimeSharedBase, fields.sharedBase},
      {KabiRuntimeQueuePtr, fields.queuePtr}};
  KabiDispatch dispatch = {};
  copy(call.launch.gridSize, dispatch.gridSize);
  copy(call.launch.groupSize, dispatch.groupSize);
  copy(call.launch.globalOffset, dispatch.globalOffset);
  dispatch.dimensions = call.launch.dimensions;
  dispatch.dynamicLdsSize = call.launch.dynamicLdsSize;
  dispatch.runtimeValues = values;
  dispatch.numRuntimeValues = std::size(values);

  std::vector<const void *> pointers;
  for (const std::vector<uint8_t> &bytes : call.arguments)
    pointers.push_back(bytes.data());
  std::vector<uint8_t> segment(kabiKernelGetSegmentSize(kernel));
  KabiStatus status = kabiKernelPack(kernel, pointers.data(), pointers.size(),
                                     segment.data(), segment.size());
  if (status == KabiSuccess)
    status = kabiKernelFillHiddenFields(kernel, &dispatch, segment.data(),
                                        segment.size());
  if (status != KabiSuccess)
    return createStringError("cannot launch kernel '" + call.kernel +
                             "': " + kabiStatusGetMessage(status));
  return segment;
}
