//===- HostCode.h - JIT-compile a module for this process -------*- C++ -*-===//

#ifndef KABI_LIB_RUN_SIMULATOR_HOSTCODE_H
#define KABI_LIB_RUN_SIMULATOR_HOSTCODE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
namespace orc {
class ExecutionSession;
class ObjectLinkingLayer;
} // namespace orc
} // namespace llvm

namespace kabi::exec {

/// Owns the machine code of one module. Each has a session to itself, so that
/// threads share nothing and destruction frees everything.
class HostCode {
public:
  using Entry = void (*)();

  HostCode();
  ~HostCode();

  /// Compiles without optimisation and returns the function `entry`.
  llvm::Expected<Entry> load(llvm::Module &module, llvm::StringRef entry);

private:
  std::unique_ptr<llvm::orc::ExecutionSession> session;
  std::unique_ptr<llvm::orc::ObjectLinkingLayer> linker;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_HOSTCODE_H
