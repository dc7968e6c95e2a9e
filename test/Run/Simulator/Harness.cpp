//===- Harness.cpp - Run kernels written as LLVM IR -----------------------===//

#include "Harness.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace kabi::exec::test;

const Module &kabi::exec::test::parse(const std::string &text) {
  static thread_local LLVMContext context;
  static thread_local std::unique_ptr<Module> module;
  SMDiagnostic diagnostic;
  module = parseAssemblyString(text, diagnostic, context);
  if (!module) {
    ADD_FAILURE() << diagnostic.getMessage().str() << ": "
                  << diagnostic.getLineContents().str();
    module = std::make_unique<Module>("", context);
  }
  return *module;
}

Error kabi::exec::test::runReference(const Module &module, StringRef kernel,
                                     ArgumentBytes arguments,
                                     const Launch &launch,
                                     DeviceMemory &memory) {
  auto kernarg = buildStockKernarg(module, kernel, arguments, launch);
  if (!kernarg)
    return kernarg.takeError();
  Expected<Kernel> compiled = Kernel::compile(module, kernel);
  return compiled ? compiled->run(launch, *kernarg, memory)
                  : compiled.takeError();
}

void KernelTest::addArgument(const std::string &parameter, Bytes bytes) {
  parameters += ", " + parameter;
  arguments.push_back(std::move(bytes));
}

Words KernelTest::getWords(uint64_t address) {
  ArrayRef<uint8_t> bytes = memory.getBytes(address);
  Words words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  return words;
}

std::string KernelTest::execute(const std::string &body, size_t wordCount) {
  std::string text = body;
  StringRef shorthand = "@put(";
  for (size_t at; (at = text.find(shorthand)) != std::string::npos;)
    text.replace(at, shorthand.size(), "@store(ptr addrspace(1) %out, ");
  text = "target triple = \"amdgcn-amd-amdhsa\"\n" + definitions + R"(
    define void @store(ptr addrspace(1) %out, i32 %index, i32 %value) {
      %at = getelementptr i32, ptr addrspace(1) %out, i32 %index
      store i32 %value, ptr addrspace(1) %at
      ret void
    }
    define amdgpu_kernel void @k(ptr addrspace(1) %out)" +
         parameters + ") " + attributes + R"( {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
    )" + text +
         "\nret void }";
  out = memory.allocate("out", Bytes(4 * wordCount));
  arguments[0] = bytesOf(out);
  return toString(runReference(parse(text), "k", arguments, launch, memory));
}

Words KernelTest::run(const std::string &body, size_t wordCount) {
  EXPECT_EQ(execute(body, wordCount), "");
  return getWords(out);
}

void KernelTest::expectError(const std::string &body,
                             const std::string &message) {
  std::string error = execute(body);
  EXPECT_NE(error.find(message), std::string::npos)
      << "expected: " << message << "\n   found: " << error;
}
