//===- HostCode.cpp - JIT-compile a module for this process ---------------===//

#include "HostCode.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace kabi::exec;

/// Making a target machine costs more than compiling a small kernel, and it is
/// not thread-safe. The generic CPU gives the same results on every host.
static Expected<TargetMachine &> getTargetMachine() {
  [[maybe_unused]] static bool failed =
      InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  static thread_local std::unique_ptr<TargetMachine> machine;
  if (!machine) {
    orc::JITTargetMachineBuilder builder{Triple(sys::getProcessTriple())};
    builder.setCodeGenOptLevel(CodeGenOptLevel::None)
        .setRelocationModel(Reloc::PIC_)
        .setCodeModel(CodeModel::Small);
    if (Error error = builder.createTargetMachine().moveInto(machine))
      return error;
  }
  return *machine;
}

/// The compiler's runtime for 128-bit integers. A process that loads this code
/// privately, as Python does, has no such symbols.
static orc::SymbolMap getBuiltins(orc::MangleAndInterner &mangle) {
  orc::SymbolMap symbols;
  auto add = [&](StringRef name, auto function) {
    symbols[mangle(name)] = orc::ExecutorSymbolDef::fromPtr(+function);
  };
  using Signed = __int128;
  using Unsigned = unsigned __int128;
  add("__divti3", [](Signed a, Signed b) { return a / b; });
  add("__modti3", [](Signed a, Signed b) { return a % b; });
  add("__udivti3", [](Unsigned a, Unsigned b) { return a / b; });
  add("__umodti3", [](Unsigned a, Unsigned b) { return a % b; });
  add("__fixsfti", [](float x) { return static_cast<Signed>(x); });
  add("__fixdfti", [](double x) { return static_cast<Signed>(x); });
  add("__fixunssfti", [](float x) { return static_cast<Unsigned>(x); });
  add("__fixunsdfti", [](double x) { return static_cast<Unsigned>(x); });
  add("__floattisf", [](Signed a) { return static_cast<float>(a); });
  add("__floattidf", [](Signed a) { return static_cast<double>(a); });
  add("__floatuntisf", [](Unsigned a) { return static_cast<float>(a); });
  add("__floatuntidf", [](Unsigned a) { return static_cast<double>(a); });
  return symbols;
}

HostCode::HostCode() = default;

HostCode::~HostCode() {
  if (session)
    consumeError(session->endSession());
}

Expected<HostCode::Entry> HostCode::load(Module &module, StringRef entry) {
  Expected<TargetMachine &> machine = getTargetMachine();
  if (!machine)
    return machine.takeError();
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  auto object = orc::SimpleCompiler(*machine)(module);
  if (!object)
    return object.takeError();

  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process)
    return process.takeError();
  session = std::make_unique<orc::ExecutionSession>(std::move(*process));
  linker = std::make_unique<orc::ObjectLinkingLayer>(*session);
  orc::JITDylib &library = session->createBareJITDylib("kernel");

  orc::MangleAndInterner mangle(*session, module.getDataLayout());
  if (Error error = library.define(orc::absoluteSymbols(getBuiltins(mangle))))
    return error;
  // The backend may also call the C library.
  auto runtime = orc::DynamicLibrarySearchGenerator::GetForCurrentProcess(
      module.getDataLayout().getGlobalPrefix());
  if (!runtime)
    return runtime.takeError();
  library.addGenerator(std::move(*runtime));

  if (Error error = linker->add(library, std::move(*object)))
    return error;
  auto symbol = session->lookup({&library}, mangle(entry));
  if (!symbol)
    return symbol.takeError();
  return symbol->getAddress().toPtr<Entry>();
}
