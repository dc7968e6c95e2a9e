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

/// Fills a segment as HIP does, from `.args`. All else in it is junk. Only in
/// `precompute` do the explicit entries come from `packed`.
static Expected<Bytes> fillFromMetadata(const object::Kernel &kernel,
                                        const Sample &sample,
                                        const run::Call &call,
                                        ArrayRef<uint8_t> packed) {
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
    if (sample.abi == "precompute") {
      llvm::copy(packed.slice(entry.offset, entry.size),
                 segment.begin() + entry.offset);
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
  Expected<Bytes> pack(const run::Call &call);
  void countPath(const Case &each, uint32_t guard);
  Error checkOnCpu(const Case &each, ArrayRef<Bytes> segments);
  Error checkCase(const Sample &sample, const object::Kernel &kernel,
                  const Case &each, unsigned index);
  Error drawAndCheck(const Sample &sample, const object::Kernel &kernel,
                     unsigned index);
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
  /// For each kernel that has a fast path, where its guard is in the segment.
  llvm::StringMap<uint32_t> guards;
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
  for (const plan::Kernel &kernel : stored->kernels)
    if (const plan::ComputedSlot *guard = plan::findGuard(kernel))
      guards[kernel.name] = guard->offset;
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

static Error findDifference(const exec::DeviceMemory &expected,
                            const exec::DeviceMemory &actual) {
  for (const exec::Mismatch &mismatch : exec::compare(expected, actual))
    return createStringError(mismatch.str());
  return Error::success();
}

namespace {
enum class Moment { Before, After };
enum class Workers { One, All };
} // namespace

static exec::DeviceMemory getMemory(const Case &each, Moment moment,
                                    Workers workers) {
  exec::DeviceMemory memory;
  if (!each.scattered) {
    memory.allocate("buffer",
                    moment == Moment::After ? each.after : each.before);
    return memory;
  }
  Memory bytes = each.scattered->loaded;
  for (auto [address, byte] : workers == Workers::One
                                  ? each.scattered->storedByOne
                                  : *each.scattered->storedByAll)
    bytes[address] = moment == Moment::After ? byte : ~byte;
  // Each run of bytes is a buffer, so that any other access is a fault.
  for (auto next = bytes.begin(); next != bytes.end();) {
    uint64_t start = next->first;
    Bytes run;
    for (; next != bytes.end() && next->first == start + run.size(); ++next)
      run.push_back(next->second);
    memory.defineVariable(llvm::utohexstr(start, /*LowerCase=*/true), start,
                          run, /*internal=*/false);
  }
  return memory;
}

/// Without a segment, it is the source that runs.
Error Checker::runOnCpu(const Case &each, const Bytes *segment) {
  exec::DeviceMemory memory = getMemory(each, Moment::Before, Workers::All);
  if (Error error = segment ? program->run(each.call, *segment, memory)
                            : program->runSource(each.call, memory))
    return error;
  return findDifference(getMemory(each, Moment::After, Workers::All), memory);
}

Error Checker::interpret(const Case &each, const object::Kernel &kernel,
                         const Bytes &segment, Entry entry) {
  const exec::Launch &grid = each.call.launch;
  machine_code::Launch launch{segment,
                              entry,
                              grid.gridSize,
                              grid.groupSize,
                              grid.dimensions,
                              each.groupId,
                              each.workItemId,
                              {},
                              {}};
  if (each.scattered)
    launch.memory = each.scattered->loaded;
  for (auto [offset, byte] : llvm::enumerate(each.before))
    launch.memory.emplace_hint(launch.memory.end(), recipe.address + offset,
                               byte);
  Expected<Memory> stored =
      machine_code::interpret(bytes, object, kernel, launch);
  if (!stored)
    return stored.takeError();

  exec::DeviceMemory memory = getMemory(each, Moment::Before, Workers::One);
  for (auto [address, byte] : *stored) {
    MutableArrayRef<uint8_t> place = memory.getBytes(address);
    if (place.empty())
      return createStringError(
          llvm::formatv("a stray store to {0:x}", address));
    place.front() = byte;
  }
  return findDifference(getMemory(each, Moment::After, Workers::One), memory);
}

Expected<Bytes> Checker::pack(const run::Call &call) {
  Expected<Bytes> segment = run::packSegment(
      kabiPlanFindKernel(storedPlan.get(), call.kernel.c_str()), call);
  auto guard = guards.find(call.kernel);
  if (!segment || guard == guards.end())
    return segment;
  APInt limit = readBits(*segment, guard->second, 32);
  if (options.loosening == CheckOptions::Loosening::Groups)
    limit = limit.umul_sat(APInt(32, 256));
  if (options.loosening == CheckOptions::Loosening::Arguments && limit.isZero())
    limit = 1;
  writeBits(*segment, guard->second, limit);
  return segment;
}

void Checker::countPath(const Case &each, uint32_t guard) {
  uint32_t ids = each.groupId[0] | each.groupId[1] | each.groupId[2];
  ++tally[!guard ? "cases whose arguments rule the fast path out"
          : ids < guard
              ? "cases on the fast path"
              : "cases with a group id that the guard does not admit"];
  if (guard && ids == guard - 1)
    ++tally["cases on the fast path, in the last group that it admits"];
}

Error Checker::checkOnCpu(const Case &each, ArrayRef<Bytes> segments) {
  if (options.runsSource)
    if (Error error = record("cases on the CPU, as the untouched source",
                             runOnCpu(each, nullptr)))
      return error;
  if (Error error = record("cases on the CPU, packed by the stored plan",
                           runOnCpu(each, &segments[0])))
    return error;
  return record("cases on the CPU, filled from .args",
                runOnCpu(each, &segments[1]));
}

Error Checker::checkCase(const Sample &sample, const object::Kernel &kernel,
                         const Case &each, unsigned index) {
  Bytes segments[2];
  if (Error error = pack(each.call).moveInto(segments[0]))
    return error;
  if (Error error = fillFromMetadata(kernel, sample, each.call, segments[0])
                        .moveInto(segments[1]))
    return error;
  if (auto guard = guards.find(each.call.kernel); guard != guards.end())
    countPath(each, readBits(segments[0], guard->second, 32).getZExtValue());
  if (!each.scattered || each.scattered->storedByAll)
    if (Error error = checkOnCpu(each, segments))
      return error;
  // Over two cases, each entry meets each segment.
  if (Error error =
          record("cases on the machine code, from its start",
                 interpret(each, kernel, segments[index % 2], Entry::Start)))
    return error;
  return record(
      "cases on the machine code, preloaded",
      interpret(each, kernel, segments[1 - index % 2], Entry::Preloaded));
}

static std::string describe(const Case &each) {
  std::string text = "\n  arguments:";
  for (const Bytes &bytes : each.call.arguments)
    text += " 0x" + llvm::toHex(llvm::to_vector(llvm::reverse(bytes)),
                                /*LowerCase=*/true);
  const exec::Launch &launch = each.call.launch;
  return text + llvm::formatv("\n  --grid-size={0:$[,]} --group-size={1:$[,]} "
                              "--group-id={2:$[,]} --work-item-id={3:$[,]}",
                              llvm::iterator_range(launch.gridSize),
                              llvm::iterator_range(launch.groupSize),
                              llvm::iterator_range(each.groupId),
                              llvm::iterator_range(each.workItemId))
                    .str();
}

Error Checker::drawAndCheck(const Sample &sample, const object::Kernel &kernel,
                            unsigned index) {
  const Case &blank = sample.cases[index];
  if (!sample.drawCase)
    return checkCase(sample, kernel, blank, index);
  auto guard = guards.find(blank.call.kernel);
  auto getGuard = [&](const run::Call &call) -> uint32_t {
    // A failure shows again when the case is checked.
    std::optional<Bytes> segment = llvm::expectedToStdOptional(pack(call));
    return segment ? readBits(*segment, guard->second, 32).getZExtValue() : 0;
  };
  std::optional<Case> each = sample.drawCase(
      blank.call, index, guard == guards.end() ? GetGuard() : getGuard);
  if (!each)
    return Error::success();
  if (Error error = checkCase(sample, kernel, *each, index))
    return createStringError(toString(std::move(error)) + describe(*each));
  return Error::success();
}

Error Checker::checkSample(const Sample &sample) {
  const object::Kernel &kernel =
      *machine_code::findKernel(object, sample.cases.front().call.kernel);
  StringRef suffix = sample.abi == "pack"         ? "packed"
                     : sample.abi == "precompute" ? "precomputed"
                                                  : "";
  if (StringRef(kernel.name).split('.').second != suffix)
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
    if (Error error = drawAndCheck(sample, kernel, index))
      return error;
  static constexpr const char *frontEnds[] = {"LLVM IR", "llvm.func",
                                              "gpu.func", "kabi.kernel"};
  ++tally["kernels"];
  ++tally["kernels in " + sample.abi];
  if (guards.contains(sample.cases.front().call.kernel))
    ++tally["kernels with a fast path"];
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
