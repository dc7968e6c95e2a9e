//===- LldBorrowed.cpp - lld from libkabi ---------------------------------===//

#include "Lld.h"

#include "kabi/Target/Lld.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

Error kabi::runLld(ArrayRef<std::string> arguments, StringRef) {
  auto argv = map_to_vector(arguments, std::mem_fn(&std::string::c_str));
  using Message = std::optional<std::string>;
  Message message;
  kabiPrivateRunLld(
      argv.data(), argv.size(),
      [](const char *text, void *state) {
        *static_cast<Message *>(state) = text;
      },
      &message);
  return message ? createStringError(*message) : Error::success();
}
