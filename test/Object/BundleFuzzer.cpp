//===- BundleFuzzer.cpp - Fuzz the bundle reader --------------------------===//

#include "kabi/Object/Bundle.h"

using namespace llvm;
using namespace kabi;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::optional<object::FoundObjects> found =
      expectedToOptional(object::findCodeObjects(
          {StringRef(data, size), "input"}, /*expansionLimit=*/1 << 20));
  if (!found)
    return 0;
  // Copying lets the sanitizer check every byte.
  for (MemoryBufferRef object : found->objects)
    MemoryBuffer::getMemBufferCopy(object.getBuffer(),
                                   object.getBufferIdentifier().str());
  return 0;
}
