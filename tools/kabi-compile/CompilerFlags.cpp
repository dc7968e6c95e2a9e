//===- CompilerFlags.cpp - What the compiling tools share -----------------===//

#include "CompilerFlags.h"

#include "kabi/Compiler/DebugFlags.h"
#include "kabi/Support/CommandLine.h"
#include "kabi/Support/Heap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace mlir;
using namespace kabi;
namespace cl = llvm::cl;

int kabi::reportError(const Twine &message) {
  llvm::WithColor::error() << message << '\n';
  return 1;
}

template <typename T>
void CompilerFlags::add(StringRef name, T *storage, StringRef help) {
  constexpr bool isList = std::is_same_v<T, SmallVectorImpl<std::string>>;
  using Value = std::conditional_t<isList, std::string, T>;
  using Flag = std::conditional_t<isList, cl::list<Value>, cl::opt<Value>>;
  options.push_back(
      std::make_unique<Flag>(name, cl::desc(help), cl::cat(category),
                             cl::callback([storage](const Value &value) {
                               if constexpr (isList)
                                 storage->push_back(value);
                               else
                                 *storage = value;
                             })));
}

void CompilerFlags::addClangFlags() {
  add("clang", &clang.program, "The clang that compiles HIP and OpenCL");
  auto forward = [&](StringRef name, StringRef value, StringRef help) {
    options.push_back(std::make_unique<cl::list<std::string>>(
        name, cl::Prefix, cl::value_desc(value), cl::desc(help),
        cl::cat(category), cl::callback([this, name](const std::string &text) {
          clang.arguments.insert(clang.arguments.end(),
                                 {("-" + name).str(), text});
        })));
  };
  forward("I", "folder", "For clang, as is every argument after --");
  forward("D", "name[=value]", "For clang");
  forward("U", "name", "For clang");
}

CompilerFlags::CompilerFlags(bool takesSeveral) {
  for (NamedOption option : getNamed()) {
    if (option.name == "chip" && takesSeveral)
      option.storage = &chips;
    std::visit([&](auto *storage) { add(option.name, storage, option.help); },
               option.storage);
    if (option.name == "opt-level")
      options.push_back(std::make_unique<cl::alias>(
          "O", cl::Prefix, cl::NotHidden, cl::aliasopt(*options.back()),
          cl::desc("Short for --opt-level, as in -O2")));
  }
  addClangFlags();
  registerPasses();
  registerDebugFlags(category);
  auto addInput =
      cl::callback([this](const std::string &path) { inputs.push_back(path); });
  cl::desc help("<input .mlir, .ll, .bc, .hip or .cl, or ->");
  if (takesSeveral)
    options.push_back(std::make_unique<cl::list<std::string>>(
        cl::Positional, cl::OneOrMore, help, cl::cat(category), addInput));
  else
    options.push_back(std::make_unique<cl::opt<std::string>>(
        cl::Positional, cl::Required, help, cl::cat(category), addInput));
}

llvm::Error CompilerFlags::check() const {
  if (llvm::Error error = refuseRepeatedFlags())
    return error;
  for (auto [index, chip] : llvm::enumerate(chips)) {
    if (llvm::is_contained(ArrayRef(chips).take_front(index), chip))
      return llvm::createStringError("--chip=" + chip + " is given twice");
    if (chips.size() > 1)
      if (llvm::Error error = Chip::parse(chip).takeError())
        return error;
  }
  for (const std::string &path : target.link)
    if (!path.empty() && !llvm::sys::fs::exists(path))
      return llvm::createStringError("--link: there is no file '" + path + "'");
  if (const std::string &folder = target.deviceLibs;
      !folder.empty() && !llvm::sys::fs::is_directory(folder))
    return llvm::createStringError("--device-libs: there is no folder '" +
                                   folder + "'");
  if (!clang.arguments.empty() && llvm::none_of(inputs, Clang::takes))
    return llvm::createStringError("'" + clang.arguments.front() +
                                   "' is for clang, but no input is HIP or "
                                   "OpenCL");
  return llvm::Error::success();
}

void CompilerFlags::parse(int argc, char **argv, StringRef overview) {
  tuneHeap();
  // A write past the size limit is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "kabi " KABI_VERSION ", with LLVM " LLVM_VERSION_STRING "\n";
  });
  // Without a source file, -- only ends the flags.
  char **end = argv + argc;
  char **dashes = std::find(argv, end, StringRef("--"));
  if (std::none_of(argv, dashes, Clang::takes))
    dashes = end;
  cl::ParseCommandLineOptions(dashes - argv, argv, overview);
  clang.arguments.insert(clang.arguments.end(), std::min(dashes + 1, end), end);
  if (!chips.empty())
    target.chip = chips.front();
  if (llvm::Error error = check())
    llvm::sys::Process::Exit(reportError(toString(std::move(error))));
}

CompilerSession::CompilerSession(const CompilerFlags &flags)
    : session(std::in_place, context, flags), flags(flags) {
  installFatalErrorHandlers();
  // This handler comes first, and passes each diagnostic on to the printer.
  context.getDiagEngine().registerHandler([this](Diagnostic &) {
    clearProgress();
    return failure();
  });
  options.usePassManagerFlags = true;
  if (llvm::sys::Process::StandardErrIsDisplayed())
    options.progress = [this](StringRef stage, size_t done, size_t total) {
      showProgress(stage, done, total);
    };
}

void CompilerSession::showProgress(StringRef stage, size_t done, size_t total) {
  if (std::chrono::steady_clock::now() - start < std::chrono::seconds(1))
    return;
  llvm::errs() << "\r\033[K" << stage << ": " << done << " of " << total
               << " units";
  isShowingProgress = true;
}

void CompilerSession::clearProgress() {
  if (std::exchange(isShowingProgress, false))
    llvm::errs() << "\r\033[K";
}

llvm::Expected<llvm::MemoryBufferRef> CompilerSession::open(size_t position) {
  StringRef path = flags.inputs[position];
  if (!files.contains(path)) {
    auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
    if (!file)
      return llvm::createStringError("cannot read '" + path +
                                     "': " + file.getError().message());
    files[path] = **file;
    sources.AddNewSourceBuffer(std::move(*file), SMLoc());
  }
  if (!Clang::takes(path))
    return files[path];
  TimingScope timing =
      options.timing ? options.timing->nest("Clang") : TimingScope();
  if (llvm::Error error = flags.clang.compile(path, position, options.target)
                              .moveInto(bitcode.emplace_back()))
    return error;
  return *bitcode.back();
}

SmallVector<llvm::MemoryBufferRef> CompilerSession::getInputs() {
  SmallVector<llvm::MemoryBufferRef> inputs;
  if (failed(verifyOptions(options.target, &context)))
    return {};
  clearProgress();
  for (size_t i = 0; i < flags.inputs.size(); ++i) {
    if (llvm::Error error = open(i).moveInto(inputs.emplace_back())) {
      reportError(toString(std::move(error)));
      return {};
    }
  }
  return inputs;
}

void CompilerSession::exit(int status) {
  session.reset();
  printStatistics();
  llvm::outs().flush();
  if (llvm::outs().has_error())
    status = reportError("cannot write the output: " +
                         llvm::outs().error().message());
  llvm::sys::Process::Exit(status, /*NoCleanup=*/true);
}
