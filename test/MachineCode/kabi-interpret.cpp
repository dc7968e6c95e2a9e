//===- kabi-interpret.cpp - The machine-code interpreter, for lit ---------===//
//
// Prints each run of stored bytes as `0x1000: fd ff ff ff`. With `--trace`,
// each instruction that ran comes first, on an indented line.
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;

static cl::opt<std::string> path(cl::Positional, cl::Required,
                                 cl::desc("<code object>"));
static cl::opt<std::string> kernelName(cl::Positional, cl::Required,
                                       cl::desc("<kernel>"));
static cl::list<std::string> kernargHex(cl::Positional,
                                        cl::desc("<segment in hex>..."));
static cl::opt<Entry> entry(
    "entry", cl::init(Entry::Preloaded),
    cl::values(clEnumValN(Entry::Start, "start", "Run the prologue"),
               clEnumValN(Entry::Preloaded, "preloaded", "Skip the prologue")));
static cl::list<unsigned> gridSize("grid-size", cl::CommaSeparated);
static cl::list<unsigned> groupSize("group-size", cl::CommaSeparated);
static cl::list<unsigned> groupId("group-id", cl::CommaSeparated);
static cl::list<unsigned> workItemId("work-item-id", cl::CommaSeparated);
static cl::list<unsigned long long> patterns(
    "patterns", cl::CommaSeparated,
    cl::desc("Pairs of an address and what memory repeats from there"));
static cl::opt<bool> wantsTrace("trace",
                                cl::desc("Follow the path of a real kernel"));

static void setDims(Launch::Dims &dims, ArrayRef<unsigned> values) {
  copy(values.take_front(dims.size()), dims.begin());
}

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv);
  ExitOnError check("error: ");
  std::unique_ptr<MemoryBuffer> file =
      check(errorOrToExpected(MemoryBuffer::getFileOrSTDIN(path)));
  object::CodeObject object = check(object::readCodeObject(*file));
  const object::Kernel *kernel = findKernel(object, kernelName);
  if (!kernel)
    check(createStringError("there is no kernel '" + Twine(kernelName) + "'"));
  std::string kernarg;
  if (!tryGetFromHex(join(kernargHex, ""), kernarg))
    check(createStringError("the segment is not in hex"));

  Launch launch;
  launch.kernarg = arrayRefFromStringRef(kernarg);
  launch.entry = entry;
  setDims(launch.gridSize, gridSize);
  setDims(launch.groupSize, groupSize);
  setDims(launch.groupId, groupId);
  setDims(launch.workItemId, workItemId);
  for (size_t i = 0; i + 1 < patterns.size(); i += 2)
    launch.patterns[patterns[i]] = patterns[i + 1];

  Trace result;
  if (wantsTrace)
    result = check(trace(file->getBuffer(), object, *kernel, launch));
  else
    result.stored =
        check(interpret(file->getBuffer(), object, *kernel, launch));
  for (const std::string &instruction : result.instructions)
    outs() << "  " << instruction << '\n';
  const Memory &stored = result.stored;
  for (auto [address, byte] : stored) {
    if (!stored.count(address - 1))
      outs() << format_hex(address, 0) << ':';
    outs() << ' ' << format_hex_no_prefix(byte, 2);
    if (!stored.count(address + 1))
      outs() << '\n';
  }
  return 0;
}
