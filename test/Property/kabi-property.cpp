//===- kabi-property.cpp - Checks the compiler on random kernels ----------===//

#include "Check.h"
#include "kabi/Support/Guard.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace kabi;
using namespace kabi::property;
namespace cl = llvm::cl;

/// Finds one kernel, with few probes, that still fails.
static void printReproducer(Recipe recipe, Failure failure,
                            const CheckOptions &options) {
  auto keepIfFailing = [&](const Recipe &smaller) {
    Tally ignored;
    std::vector<Failure> failures = check(smaller, options, ignored);
    if (failures.empty())
      return;
    recipe = smaller;
    failure = failures.front();
  };
  for (unsigned i = 0; i < recipe.numKernels && !recipe.onlyKernel; ++i) {
    Recipe smaller = recipe;
    smaller.onlyKernel = i;
    if (failure.kernel.value_or(i) == i)
      keepIfFailing(smaller);
  }
  for (unsigned i = maxProbes; i-- && recipe.onlyKernel;) {
    Recipe smaller = recipe;
    smaller.probeMask &= ~(1u << i);
    keepIfFailing(smaller);
  }
  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  Suite suite = generate(recipe, context);
  llvm::outs() << "reduced: " << failure.message << "\nkabi-compile "
               << recipe.getFlags() << ' ' << suite.fileName << " <<'END'\n"
               << suite.source << "\nEND\n";
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  installFatalErrorHandlers();
  cl::OptionCategory category("kabi-property options");
  auto in = cl::cat(category);
  cl::opt<uint64_t> seedFlag("seed", cl::desc("Seed of the first module"), in);
  cl::opt<uint64_t> modulesFlag("modules", cl::init(1),
                                cl::desc("Modules, of 16 kernels each"), in);
  cl::opt<unsigned> casesFlag("cases", cl::init(4),
                              cl::desc("Launches of each kernel"), in);
  cl::opt<bool> breakFlag("break-plan",
                          cl::desc("Change one offset of each plan"), in);
  cl::opt<bool> indicesFlag("indices",
                            cl::desc("Draw kernels that compute indices"), in);
  using Loosening = CheckOptions::Loosening;
  cl::opt<Loosening> loosenFlag(
      "loosen-guard", cl::desc("Take fast paths that are ruled out"), in,
      cl::values(
          clEnumValN(Loosening::Groups, "groups", "By the group's ids"),
          clEnumValN(Loosening::Arguments, "arguments", "By the arguments")));
  cl::opt<bool> reduceFlag("reduce", cl::init(true),
                           cl::desc("Print a reproducer for a failure"), in);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Checks kabi on random kernels and arguments\n");
  uint64_t first = seedFlag, end = first + modulesFlag;
  unsigned numCases = std::max(1u, casesFlag.getValue());
  bool breaksPlan = breakFlag, reduces = reduceFlag, hasIndices = indicesFlag;
  Loosening loosening = loosenFlag;

  Tally tally;
  uint64_t numFailures = 0;
  for (uint64_t seed = first; seed < end; ++seed) {
    llvm::PrettyStackTraceFormat note("--seed=%llu", (unsigned long long)seed);
    Recipe recipe(seed, hasIndices);
    recipe.casesPerKernel = numCases;
    CheckOptions options{/*runsSource=*/seed % 4 == 0, breaksPlan, loosening};
    std::vector<Failure> failures = check(recipe, options, tally);
    for (const Failure &failure : failures)
      llvm::outs() << llvm::formatv(
          "FAILED --seed={0} --cases={1}{2}, {3}: {4}\n", seed, numCases,
          hasIndices ? " --indices" : "",
          failure.kernel ? "k" + std::to_string(*failure.kernel) : "compiling",
          failure.message);
    if (!failures.empty() && reduces)
      printReproducer(recipe, failures.front(), options);
    numFailures += failures.size();
    llvm::outs().flush();
  }
  for (const auto &[what, count] : tally)
    llvm::outs() << llvm::formatv("{0,8} {1}\n", count, what);
  llvm::outs() << llvm::formatv("{0,8} failures\n", numFailures);
  return numFailures != 0;
}
