//===- OpenPlan.cpp - Opening, querying and packing through the C API -----===//

#include "OpenPlan.h"
#include "kabi/Runtime/Handles.h"

#include <algorithm>
#include <cstdio>

using namespace kabi;
using namespace kabi::plan;

static_assert(KabiAbiPreserve == int(Abi::Preserve) &&
              KabiAbiReorder == int(Abi::Reorder) &&
              KabiAbiPack == int(Abi::Pack) &&
              KabiAbiPrecompute == int(Abi::Precompute));
static_assert(KabiValueInteger == int(ValueKind::Integer) &&
              KabiValueFloat == int(ValueKind::Float) &&
              KabiValueBFloat16 == int(ValueKind::BFloat16) &&
              KabiValuePointer == int(ValueKind::Pointer) &&
              KabiValueBytes == int(ValueKind::Bytes));

const char *kabiStatusGetMessage(KabiStatus status) {
  switch (status) {
  case KabiSuccess:
    return "success";
  case KabiErrorMalformed:
    return "the code object or its launch plan is truncated or corrupt";
  case KabiErrorNoPlan:
    return "the code object has no launch plan";
  case KabiErrorNewerVersion:
    return "the launch plan is newer than this library";
  case KabiErrorArgumentCount:
    return "the number of arguments is not that of the source signature";
  case KabiErrorShortBuffer:
    return "the buffer is smaller than the kernarg segment";
  case KabiErrorShortParams:
    return "the kernelParams array is too short";
  case KabiErrorInvalidDispatch:
    return "the dispatch has an invalid size, dimension count or runtime value";
  case KabiErrorMissingRuntimeValue:
    return "the kernel needs a runtime value that the dispatch does not give";
  case KabiErrorPartialGroup:
    return "the kernel requires whole groups, but the group size does not "
           "divide the grid";
  }
  return "unknown status";
}

//===----------------------------------------------------------------------===//
// Plans
//===----------------------------------------------------------------------===//

KabiKernel::KabiKernel(const Kernel &source)
    : program(source), numArguments(source.arguments.size()),
      segmentSize(source.segmentSize), extraSize(getExtraSize(source)),
      source(source) {
  for (const Entry &entry : getEntries(source))
    paramOffsets.push_back(entry.offset);
  for (const Argument &argument : source.arguments)
    arguments.push_back(
        {argument.name.c_str(), argument.type.c_str(),
         static_cast<KabiValueKind>(argument.kind), argument.size,
         argument.align, argument.bits,
         argument.memrefRank ? int32_t(*argument.memrefRank) : -1});
}

KabiPlan::KabiPlan(Plan plan) : source(std::move(plan)) {
  kernels.reserve(source.kernels.size());
  for (const Kernel &kernel : source.kernels) {
    indexByName.emplace(kernel.name, kernels.size());
    kernels.emplace_back(kernel);
  }
}

Result<Handle> plan::open(Plan plan) {
  if (std::optional<Error> error = verify(plan))
    return *error;
  return Handle(new KabiPlan(std::move(plan)));
}

const Plan &plan::unwrap(const KabiPlan *handle) { return handle->source; }
const Kernel &plan::unwrap(const KabiKernel *handle) { return handle->source; }

static KabiStatus openOrExplain(Result<Plan> decoded, KabiPlan **plan,
                                char *message, size_t messageSize) {
  if (decoded) {
    *plan = new KabiPlan(std::move(*decoded));
    return KabiSuccess;
  }
  *plan = nullptr;
  const Error &error = decoded.error();
  std::snprintf(message, messageSize, "%s", error.message.c_str());
  return error.kind == Error::NoPlan         ? KabiErrorNoPlan
         : error.kind == Error::NewerVersion ? KabiErrorNewerVersion
                                             : KabiErrorMalformed;
}

KabiStatus kabiPlanOpen(const void *codeObject, size_t size, KabiPlan **plan,
                        char *message, size_t messageSize) {
  return openOrExplain(read({static_cast<const char *>(codeObject), size}),
                       plan, message, messageSize);
}

KabiStatus kabiPlanOpenStored(const void *stored, size_t size, KabiPlan **plan,
                              char *message, size_t messageSize) {
  return openOrExplain(decode({static_cast<const char *>(stored), size}), plan,
                       message, messageSize);
}

void kabiPlanClose(KabiPlan *plan) { delete plan; }

size_t kabiPlanGetNumKernels(const KabiPlan *plan) {
  return plan->kernels.size();
}

const KabiKernel *kabiPlanGetKernel(const KabiPlan *plan, size_t index) {
  return index < plan->kernels.size() ? &plan->kernels[index] : nullptr;
}

const KabiKernel *kabiPlanFindKernel(const KabiPlan *plan, const char *name) {
  auto found = plan->indexByName.find(name);
  return found == plan->indexByName.end() ? nullptr
                                          : &plan->kernels[found->second];
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

const char *kabiKernelGetName(const KabiKernel *kernel) {
  return kernel->source.name.c_str();
}

const char *kabiKernelGetSymbol(const KabiKernel *kernel) {
  return kernel->source.symbol.c_str();
}

KabiAbi kabiKernelGetAbi(const KabiKernel *kernel) {
  return static_cast<KabiAbi>(kernel->source.abi);
}

size_t kabiKernelGetNumArguments(const KabiKernel *kernel) {
  return kernel->numArguments;
}

const KabiArgument *kabiKernelGetArgument(const KabiKernel *kernel,
                                          size_t index) {
  return index < kernel->numArguments ? &kernel->arguments[index] : nullptr;
}

size_t kabiKernelGetSegmentSize(const KabiKernel *kernel) {
  return kernel->segmentSize;
}

size_t kabiKernelGetSegmentAlign(const KabiKernel *kernel) {
  return getDispatchAlign(kernel->source);
}

size_t kabiKernelGetExtraSize(const KabiKernel *kernel) {
  return kernel->extraSize;
}

size_t kabiKernelGetNumParams(const KabiKernel *kernel) {
  return kernel->paramOffsets.size();
}

//===----------------------------------------------------------------------===//
// Packing
//===----------------------------------------------------------------------===//

static KabiStatus checkLaunch(const KabiKernel &kernel, size_t numArguments,
                              size_t bufferSize) {
  if (__builtin_expect(numArguments != kernel.numArguments, false))
    return KabiErrorArgumentCount;
  if (__builtin_expect(bufferSize < kernel.segmentSize, false))
    return KabiErrorShortBuffer;
  return KabiSuccess;
}

KabiStatus kabiKernelPack(const KabiKernel *kernel,
                          const void *const *arguments, size_t numArguments,
                          void *buffer, size_t bufferSize) {
  if (KabiStatus status = checkLaunch(*kernel, numArguments, bufferSize))
    return status;
  return kernel->program.run(arguments, buffer);
}

KabiStatus kabiKernelPackParams(const KabiKernel *kernel,
                                const void *const *arguments,
                                size_t numArguments, void *buffer,
                                size_t bufferSize, void **params,
                                size_t numParams) {
  if (KabiStatus status = checkLaunch(*kernel, numArguments, bufferSize))
    return status;
  if (numParams < kernel->paramOffsets.size())
    return KabiErrorShortParams;
  // Packing comes first, since a caller may well pass one array as both.
  KabiStatus status = kernel->program.run(arguments, buffer);
  for (uint32_t offset : kernel->paramOffsets)
    *params++ = static_cast<char *>(buffer) + offset;
  return status;
}
