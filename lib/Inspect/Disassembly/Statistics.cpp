//===- Statistics.cpp - What a kernel's machine code does -----------------===//

#include "kabi/Inspect/Disassembly/Statistics.h"

#include "Occupancy.h"
#include "PointerFlow.h"
#include "llvm/Support/ThreadPool.h"

#include <atomic>
#include <map>

using namespace llvm;
using namespace kabi;
using namespace kabi::disassembly;
using object::UserSgpr;

static BitVector findUses(ArrayRef<Instruction> code,
                          const object::Kernel &kernel, UserSgpr pointer) {
  std::optional<unsigned> origin = kernel.descriptor.getFirstSgpr(pointer);
  return origin ? findPointerUses(code, *origin) : BitVector(code.size());
}

static Statistics summarize(ArrayRef<Instruction> code,
                            const object::Kernel &kernel) {
  BitVector usesKernarg = findUses(code, kernel, UserSgpr::KernargPointer);
  BitVector usesPacket = findUses(code, kernel, UserSgpr::DispatchPointer);
  // Without scratch instructions, a buffer descriptor addresses the stack.
  BitVector usesStack =
      kernel.scratchBytes || kernel.usesDynamicStack
          ? findUses(code, kernel, UserSgpr::PrivateSegmentBuffer)
          : BitVector(code.size());

  Statistics result;
  bool scalarIssued = false, vectorIssued = false;
  bool hasWaited = false, hasAccessed = false;
  for (auto [index, inst] : enumerate(code)) {
    ++(inst.role == Role::Undecoded ? result.undecodedWords
                                    : result.instructions);
    result.compareAndSwaps += inst.isCompareAndSwap;
    result.flatAccesses += inst.role == Role::Flat;
    hasWaited |= (scalarIssued && inst.waitsForScalarLoads) ||
                 (vectorIssued && inst.waitsForVectorLoads);
    if (!is_contained({Role::Scalar, Role::Global, Role::Flat, Role::Buffer,
                       Role::Scratch},
                      inst.role))
      continue;
    if (inst.role == Role::Scratch ||
        (inst.role == Role::Buffer && usesStack[index])) {
      ++result.scratchAccesses;
    } else if (inst.isLoad && usesKernarg[index]) {
      ++result.kernargLoads;
      (inst.role == Role::Scalar ? scalarIssued : vectorIssued) = true;
    } else if (!usesPacket[index] && !std::exchange(hasAccessed, true)) {
      result.firstAccessWaits = hasWaited;
    }
  }
  return result;
}

namespace {
/// One thread's means to analyse the kernels of one chip and wave size.
class Analyzer {
public:
  Analyzer(StringRef chip, unsigned waveSize)
      : disassembler(expectedToOptional(Disassembler::create(chip, waveSize))
                         .value_or(nullptr)) {
    if (disassembler)
      reader.emplace(*disassembler);
  }

  std::optional<Statistics> run(const object::Kernel &kernel) {
    if (!reader)
      return std::nullopt;
    reader->read(kernel.code.drop_front(kernel.prologueSize), code);
    Statistics result = summarize(code, kernel);
    result.occupancy = computeOccupancy(kernel, *disassembler);
    return result;
  }

private:
  std::unique_ptr<Disassembler> disassembler;
  std::optional<InstructionReader> reader;
  std::vector<Instruction> code;
};
} // namespace

std::vector<std::optional<Statistics>>
kabi::disassembly::computeStatistics(ArrayRef<KernelCode> kernels) {
  std::vector<std::optional<Statistics>> result(kernels.size());
  std::atomic<size_t> next = 0;
  auto work = [&] {
    std::map<std::pair<StringRef, unsigned>, Analyzer> analyzers;
    for (size_t i; (i = next++) < kernels.size();) {
      auto [chip, kernel] = kernels[i];
      unsigned waveSize = kernel->waveSize == 64 ? 64 : 32;
      result[i] = analyzers.try_emplace({chip, waveSize}, chip, waveSize)
                      .first->second.run(*kernel);
    }
  };

  // A thread starts with an empty cache, so it must have enough to do.
  constexpr size_t kernelsPerThread = 32;
  DefaultThreadPool pool;
  size_t threads = std::min<size_t>(pool.getMaxConcurrency(),
                                    kernels.size() / kernelsPerThread);
  for (size_t i = 1; i < threads; ++i)
    pool.async(work);
  work();
  pool.wait();
  return result;
}
