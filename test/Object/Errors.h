//===- Errors.h - Check the message of a failure ----------------*- C++ -*-===//

#ifndef KABI_TEST_OBJECT_ERRORS_H
#define KABI_TEST_OBJECT_ERRORS_H

#include "llvm/Support/Error.h"
#include <gtest/gtest.h>

namespace kabi {

template <typename T>
testing::AssertionResult failsWith(llvm::Expected<T> result,
                                   llvm::StringRef text) {
  if (result)
    return testing::AssertionFailure() << "it succeeded";
  std::string message = toString(result.takeError());
  return testing::AssertionResult(llvm::StringRef(message).contains(text))
         << "the message is: " << message;
}

} // namespace kabi

#endif // KABI_TEST_OBJECT_ERRORS_H
