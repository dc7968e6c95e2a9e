//===- CodeObjectFuzzer.cpp - Fuzz the code object reader -----------------===//

#include "kabi/Object/ObjectPlan.h"

using namespace llvm;
using namespace kabi;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef file(data, size);
  std::optional<object::CodeObject> object =
      expectedToOptional(object::readCodeObject({file, "input"}));
  if (!object)
    return 0;
  for (const object::Kernel &kernel : object->kernels)
    if (kernel.code.begin() < file.bytes_begin() ||
        kernel.code.end() > file.bytes_end() ||
        kernel.prologueSize > kernel.code.size())
      __builtin_trap();
  consumeError(object::readStoredPlan(*object).takeError());
  for (const object::Kernel &kernel : object->kernels)
    consumeError(object::derivePlan(kernel).takeError());
  return 0;
}
