//===- Check.cpp - Compiles a suite, and runs its cases -------------------===//

#include "Check.h"

#include "MachineCode/Interpreter.h"
#include "Types.h"
#include "kabi/Run/Program.h"
#include "kabi/Target/Backend.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::property;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using machine_code::Entry;

/// Fills a segment as HIP does, from `.args` alone. All else in it is junk.
static Expected<Bytes> fillFromMetadata(const object::Kernel &kernel,
                                        const Sample &sample,
                                        const run::Call &call) {
  Random junk(kernel.segmentSize);
  Bytes segment(kernel.segmentSize);
  for (uint8_t &byte : segment)
    byte = junk.next();
  // HIP's buffer ends with the first of the entries that start last.
  auto last = llvm::max_element(
      kernel.args, [](auto &a, auto &b) { return a.offset < b.offset; });
  for (auto [position, entry] : llvm::enumerate(kernel.args)) {
    if (uint64_t(entry.offset) + entry.size > segment.size())
      return createStringError("an entry lies outside the segment");
    if (entry.offset + entry.size >
        last->offset + (last->size ? last->size : 8))
      return createStringError("an entry lies outside HIP's buffer");
    if (entry.kind == "hidden_none")
      continue;
    if (StringRef name = entry.kind; name.consume_front("hidden_")) {
      std::optional<uint64_t> value = getImplicitValue(name, call);
      if (!value)
        return createStringError("nothing fills " + entry.kind);
      writeBits(segment, entry.offset, APInt(8 * entry.size, *value));
      continue;
    }
    size_t index = entry.originalIndex.value_or(position);
    uint64_t offset = entry.originalOffset.value_or(0);
    bool isExtended = entry.extension != plan::Extension::None;
    if (index >= call.arguments.size() ||
        (!isExtended && offset + entry.size > call.arguments[index].size()))
      return createStringError("an entry lies outside its argument");
    ArrayRef<uint8_t> bytes = call.arguments[index];
    if (!isExtended) {
      llvm::copy(bytes.slice(offset, entry.size),
                 segment.begin() + entry.offset);
      continue;
    }
    APInt narrow = readBits(bytes, 0, sample.integerWidths[index]);
    writeBits(segment, entry.offset,
              entry.extension == plan::Extension::Sign ? narrow.sext(32)
                                                       : narrow.zext(32));
  }
  return segment;
}

/// Takes the first slot that has room one byte further into its argument.
static bool breakPlan(plan::Kernel &kernel) {
  for (plan::Slot &slot : kernel.slots) {
    if (slot.size && slot.extension == plan::Extension::None &&
        slot.argumentOffset + slot.size <
            kernel.arguments[slot.argument].size) {
      ++slot.argumentOffset;
      return true;
    }
  }
  return false;
}

namespace {
class Checker {
public:
  Checker(const Recipe &recipe, const CheckOptions &options, Tally &tally)
      : recipe(recipe), options(options), tally(tally) {}

  Error compile(const Suite &suite, MLIRContext &context);
  Error checkSample(const Sample &sample);

private:
  Error compileStock();
  Error compareWithTwin(StringRef kernel);
  Error compareWithStock(const object::Kernel &kernel);
  Error checkCase(const Sample &sample, const object::Kernel &kernel,
                  unsigned index);
  Error compare(const Case &each, ArrayRef<uint8_t> actual);
  Error runOnCpu(const Case &each, const Bytes *segment);
  Error interpret(const Case &each, const object::Kernel &kernel,
                  const Bytes &segment, Entry entry);
  /// Counts a check that passed, or names the one that did not.
  Error record(const std::string &what, Error error) {
    if (error)
      return createStringError(what + ": " + toString(std::move(error)));
    ++tally[what];
    return Error::success();
  }

  const Recipe &recipe;
  const CheckOptions &options;
  Tally &tally;
  TargetAttr target;
  std::optional<run::Program> program;
  std::string bytes, stockBytes;
  object::CodeObject object, stock;
  plan::Handle storedPlan;
  /// By name, from the source and from its twin.
  llvm::StringMap<LayoutAttr> layouts[2];
};
} // namespace

Error Checker::compile(const Suite &suite, MLIRContext &context) {
  std::string messages;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    llvm::raw_string_ostream(messages)
        << diagnostic.getLocation() << ": " << diagnostic.str() << '\n';
  });
  llvm::MemoryBufferRef source(suite.source, suite.fileName);
  CompileOptions compileOptions;
  compileOptions.target = recipe.target;
  compileOptions.verifyEachPass = true;
  OwningOpRef<ModuleOp> module = readModule(source, context, compileOptions);
  if (!module || failed(runPipeline(*module, compileOptions, Stage::Lowered)))
    return createStringError(messages);
  SmallVector<gpu::GPUModuleOp> modules = getTargetModules(*module);
  target = getTarget(modules.front());
  module->walk([&](LLVM::LLVMFuncOp function) {
    if (auto abi =
            getKABIDialect(function).getAbiAttrHelper().getAttr(function))
      layouts[0][abi.getName()] = abi.getLayout();
  });
  if (!suite.twin.empty()) {
    OwningOpRef<ModuleOp> twin =
        readModule({suite.twin, "twin.mlir"}, context, compileOptions);
    if (!twin || failed(runPipeline(*twin, compileOptions, Stage::LaidOut)))
      return createStringError(messages);
    twin->walk([&](KernelOp kernel) {
      layouts[1][kernel.getSymName()] = kernel.getLayoutAttr();
    });
  }
  FailureOr<std::string> emitted = emitCodeObject(modules);
  program = run::Program::create(source, modules);
  if (failed(emitted) || !program)
    return createStringError(messages);
  bytes = std::move(*emitted);
  if (Error error = object::readCodeObject({bytes, "kabi"}).moveInto(object))
    return error;

  plan::Result<plan::Plan> stored = plan::read(bytes);
  if (!stored)
    return createStringError(stored.error().message);
  if (options.breaksPlan)
    tally["plans broken"] += llvm::count_if(stored->kernels, breakPlan);
  plan::Result<plan::Handle> handle = plan::open(std::move(*stored));
  if (!handle)
    return createStringError(handle.error().message);
  storedPlan = std::move(*handle);
  auto isPreserved = [](const Sample &sample) {
    return sample.abi == "preserve";
  };
  return llvm::any_of(suite.samples, isPreserved) ? compileStock()
                                                  : Error::success();
}

/// The explicit entries follow from the signatures, so the bodies are left out.
Error Checker::compileStock() {
  auto sources = program->getSourceModules();
  if (!sources)
    return sources.takeError();
  const llvm::Module &source = *sources->front();
  llvm::Module module("stock", source.getContext());
  module.setTargetTriple(source.getTargetTriple());
  module.setDataLayout(source.getTargetTriple().computeDataLayout());
  for (const llvm::Function &function : source) {
    if (!isKernel(function))
      continue;
    auto *empty = llvm::Function::Create(function.getFunctionType(),
                                         function.getLinkage(),
                                         function.getName(), module);
    empty->copyAttributesFrom(&function);
    for (llvm::Argument &argument : empty->args())
      argument.removeAttr(llvm::Attribute::InReg);
    llvm::IRBuilder<>(llvm::BasicBlock::Create(module.getContext(), "", empty))
        .CreateRetVoid();
  }
  stockBytes = Backend(target).emitObject(module);
  return object::readCodeObject({stockBytes, "stock"}).moveInto(stock);
}

Error Checker::compareWithStock(const object::Kernel &kernel) {
  // An empty entry moves if HIP would otherwise overrun its buffer.
  auto describe = [](const object::Kernel &each) {
    std::string text;
    for (const object::ArgumentEntry &entry : each.args)
      if (!entry.isHidden())
        text += llvm::formatv(" {0}+{1}:{2}:{3}", entry.size ? entry.offset : 0,
                              entry.size, entry.kind, entry.addressSpace);
    return text;
  };
  std::string expected =
      describe(*machine_code::findKernel(stock, kernel.name));
  if (std::string actual = describe(kernel); actual != expected)
    return createStringError("expected" + expected + ", found" + actual);
  return Error::success();
}

Error Checker::compareWithTwin(StringRef kernel) {
  if (layouts[0].at(kernel) == layouts[1].at(kernel))
    return Error::success();
  return createStringError(llvm::formatv("{0} as LLVM IR, but {1} as MLIR",
                                         layouts[0].at(kernel),
                                         layouts[1].at(kernel)));
}

Error Checker::compare(const Case &each, ArrayRef<uint8_t> actual) {
  exec::DeviceMemory wanted, found;
  wanted.allocate("buffer", each.after);
  found.allocate("buffer", actual);
  for (const exec::Mismatch &mismatch : exec::compare(wanted, found))
    return createStringError(mismatch.str());
  return Error::success();
}

/// Without a segment, it is the source that runs.
Error Checker::runOnCpu(const Case &each, const Bytes *segment) {
  exec::DeviceMemory memory;
  memory.allocate("buffer", each.before);
  if (Error error = segment ? program->run(each.call, *segment, memory)
                            : program->runSource(each.call, memory))
    return error;
  return compare(each, memory.getBytes(recipe.address));
}

Error Checker::interpret(const Case &each, const object::Kernel &kernel,
                         const Bytes &segment, Entry entry) {
  const exec::Launch &grid = each.call.launch;
  machine_code::Launch launch{
      segment,         entry,        grid.gridSize,   grid.groupSize,
      grid.dimensions, each.groupId, each.workItemId, {}};
  for (auto [offset, byte] : llvm::enumerate(each.before))
    launch.memory.emplace_hint(launch.memory.end(), recipe.address + offset,
                               byte);
  Expected<machine_code::Memory> stored =
      machine_code::interpret(bytes, object, kernel, launch);
  if (!stored)
    return stored.takeError();
  Bytes buffer = each.before;
  for (auto [address, byte] : *stored) {
    if (address - recipe.address >= buffer.size())
      return createStringError(
          llvm::formatv("a stray store to {0:x}", address));
    buffer[address - recipe.address] = byte;
  }
  return compare(each, buffer);
}

Error Checker::checkCase(const Sample &sample, const object::Kernel &kernel,
                         unsigned index) {
  const Case &each = sample.cases[index];
  if (options.runsSource)
    if (Error error = record("cases on the CPU, as the untouched source",
                             runOnCpu(each, nullptr)))
      return error;
  Bytes segments[2];
  if (Error error =
          run::packSegment(
              kabiPlanFindKernel(storedPlan.get(), each.call.kernel.c_str()),
              each.call)
              .moveInto(segments[0]))
    return error;
  if (Error error = record("cases on the CPU, packed by the stored plan",
                           runOnCpu(each, &segments[0])))
    return error;
  if (Error error =
          fillFromMetadata(kernel, sample, each.call).moveInto(segments[1]))
    return error;
  if (Error error = record("cases on the CPU, filled from .args",
                           runOnCpu(each, &segments[1])))
    return error;
  if (!sample.isInterpretable)
    return Error::success();
  // Over two cases, each entry meets each segment.
  if (Error error =
          record("cases on the machine code, from its start",
                 interpret(each, kernel, segments[index % 2], Entry::Start)))
    return error;
  return record(
      "cases on the machine code, preloaded",
      interpret(each, kernel, segments[1 - index % 2], Entry::Preloaded));
}

Error Checker::checkSample(const Sample &sample) {
  const object::Kernel &kernel =
      *machine_code::findKernel(object, sample.cases.front().call.kernel);
  if (StringRef(kernel.name).ends_with(".packed") != (sample.abi == "pack"))
    return createStringError("'" + kernel.name + "' is not in " + sample.abi);
  if (sample.abi == "preserve")
    if (Error error = record("kernels in preserve with stock LLVM's .args",
                             compareWithStock(kernel)))
      return error;
  if (!layouts[1].empty())
    if (Error error = record("kernels with one layout from both front ends",
                             compareWithTwin(sample.cases.front().call.kernel)))
      return error;
  for (unsigned index = 0; index < sample.cases.size(); ++index)
    if (Error error = checkCase(sample, kernel, index))
      return error;
  static constexpr const char *frontEnds[] = {"LLVM IR", "llvm.func",
                                              "gpu.func", "kabi.kernel"};
  ++tally["kernels"];
  ++tally[std::string("kernels from ") + frontEnds[unsigned(recipe.frontEnd)]];
  return Error::success();
}

std::vector<Failure> property::check(const Recipe &recipe,
                                     const CheckOptions &options,
                                     Tally &tally) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  Suite suite = generate(recipe, context);
  Checker checker(recipe, options, tally);
  if (Error error = checker.compile(suite, context))
    return {{std::nullopt, toString(std::move(error))}};
  std::vector<Failure> failures;
  for (const Sample &sample : suite.samples)
    if (Error error = checker.checkSample(sample))
      failures.push_back({sample.index, toString(std::move(error))});
  return failures;
}
