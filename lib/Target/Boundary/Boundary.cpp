//===- Boundary.cpp - Rewriting IR that another LLVM compiles -------------===//

#include "kabi/Target/Boundary.h"

#include "StandIn.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/Import.h"
#include "kabi/Target/LLVMUses.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kabi;
using text::Tokens;

/// Returns the tokens after the name of a module flag, if there is such a flag.
static Tokens findFlag(const text::Module &module, StringRef name) {
  for (StringRef node : module.definitions.lookup("!llvm.module.flags")) {
    Tokens rest = module.definitions.lookup(text::getName(node))
                      .drop_until([&](StringRef token) {
                        return token.trim("!\"") == name;
                      });
    if (rest.size() > 3)
      return rest.drop_front();
  }
  return {};
}

ForeignModule::ForeignModule(MemoryBufferRef input, mlir::MLIRContext &context)
    : text::Module(input.getBuffer()),
      loc(getFileLoc(input.getBufferIdentifier(), context)),
      dataLayout(getAMDGPUDataLayout()),
      format{6, definitions.contains("!llvm.printf.fmts")} {
  unsigned version;
  if (Tokens flag = findFlag(*this, codeObjectVersionName);
      !flag.empty() && !flag[2].getAsInteger(10, version))
    format.codeObjectVersion = version / 100;

  // A specifier that LLVM 22 does not know is for a type that it does not know.
  SmallVector<StringRef> known;
  for (StringRef specifier : split(getString("datalayout"), '-'))
    if (!specifier.empty() && expectedToOptional(DataLayout::parse(specifier)))
      known.push_back(specifier);
  if (!known.empty())
    dataLayout = expectedToOptional(DataLayout::parse(join(known, "-")))
                     .value_or(dataLayout);
}

mlir::InFlightDiagnostic ForeignModule::emitError(StringRef token) const {
  StringRef before = text.take_front(token.begin() - text.begin());
  return mlir::emitError(
      mlir::FileLineColLoc::get(loc.getFilename(), before.count('\n') + 1,
                                before.size() - before.rfind('\n')));
}

bool ForeignModule::isType(StringRef name) const {
  return name.starts_with("%") && definitions.contains(name);
}

/// Returns the attributes and metadata by which import learns of a kernel.
static std::string getMarks(const ForeignModule &module, const StandIn &kernel,
                            Uses calleeUses) {
  std::string marks, metadata;
  raw_string_ostream os(marks);
  os << '"' << bodyUsesName << "\"=\""
     << stringifyUses(getBodyUses(module, kernel, calleeUses)) << '"';
  bool isLaunchedByOthers = !findFlag(module, "openmp-device").empty();
  SmallVector<Tokens> items = module.getAttributes(kernel.function->tail);
  for (auto [index, item] : enumerate(items)) {
    StringRef name = item.front().trim('"');
    if (name.starts_with("kabi-") ||
        is_contained<StringRef>({"amdgpu-flat-work-group-size", "device-fini",
                                 "device-init", implicitBytesName,
                                 sgprLimitName, "uniform-work-group-size"},
                                name))
      os << ' ' << text::join(item);
    isLaunchedByOthers |= name == "!associated";
    if (name.starts_with("!kernel_arg_") && index + 1 < items.size()) {
      Tokens node = items[index + 1];
      if (node.size() == 1)
        node = module.definitions.lookup(text::getName(node.front()));
      metadata += (" " + name + " " + text::join(node)).str();
    }
  }
  if (isLaunchedByOthers)
    os << " \"" << kernelAbiName << "\"=\"preserve\"";
  return marks + metadata;
}

static LogicalResult checkModule(const ForeignModule &module) {
  if (!module.unfinished.empty())
    return module.emitError(module.unfinished)
           << "cannot find the name, parameters and body of this function";
  if (module.definitions.contains(planName))
    return mlir::emitError(module.loc, "the boundary is rewritten already");
  if (none_of(module.functions,
              [](const text::Function &each) { return each.isKernel(); }))
    return mlir::emitError(module.loc, noKernelMessage);
  StringRef triple = module.getString("triple");
  if (isNewerTriple(triple) && triple.contains("-amdhsa"))
    return success();
  return verifyTriple(triple, module.loc);
}

/// Returns a module in which each stand-in is on the line of its kernel, so
/// that diagnostics point there.
static mlir::FailureOr<std::string> writeStandIns(const ForeignModule &module,
                                                  std::vector<StandIn> &kernels,
                                                  LLVMContext &context) {
  for (const text::Function &function : module.functions) {
    if (!function.isKernel())
      continue;
    mlir::FailureOr<StandIn> kernel = StandIn::make(module, function);
    if (failed(kernel))
      return failure();
    kernels.push_back(std::move(*kernel));
  }
  Uses calleeUses = getCalleeUses(module, context);
  std::string source;
  raw_string_ostream os(source);
  StandIn::printPreamble(os, module, kernels);
  const char *position = module.text.begin();
  for (const StandIn &kernel : kernels) {
    const char *next = kernel.function->name.begin();
    os << std::string(std::count(position, next, '\n'), '\n');
    position = next;
    kernel.print(os, getMarks(module, kernel, calleeUses));
  }
  return source;
}

mlir::FailureOr<std::string> kabi::replaceBoundaries(MemoryBufferRef input,
                                                     mlir::MLIRContext &context,
                                                     LowerStandIns lower) {
  ForeignModule module(input, context);
  std::vector<StandIn> kernels;
  mlir::FailureOr<std::string> source, result;
  if (failed(checkModule(module)) ||
      failed(withLLVMContext(module.loc, [&](LLVMContext &llvmContext) {
        source = writeStandIns(module, kernels, llvmContext);
        return LogicalResult(source);
      })))
    return failure();
  mlir::FailureOr<std::string> lowered =
      lower({*source, input.getBufferIdentifier()});
  if (failed(lowered) || failed(runGuarded(module.loc, "the rewriter", [&] {
        result = graft(module, kernels, text::Module(*lowered));
        return LogicalResult(result);
      })))
    return failure();
  return result;
}
