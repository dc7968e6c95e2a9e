//===- Pieces.cpp - The parts of a kernel's arguments that move -----------===//

#include "Pieces.h"

using namespace mlir;
using namespace kabi;

Pieces kabi::getWholePieces(const Signature &signature,
                            ArrayRef<Access> accesses) {
  Pieces pieces;
  for (const Parameter &parameter : signature.getParameters())
    pieces
        .add({{}, parameter.argument, parameter.offsetInArgument},
             parameter.size, parameter.align)
        .offset = parameter.stockOffset;
  for (auto [rank, access] : llvm::enumerate(accesses)) {
    if (!access.isArgument() || access.isSpan() || !access.size)
      continue;
    unsigned index =
        *signature.findParameter(access.argument, access.offset, access.size);
    pieces.items[index].needs.push_back(
        {access.offset - pieces.sources[index].offset, access.size,
         unsigned(rank)});
  }
  return pieces;
}

namespace {
/// Bytes of one argument that overlapping accesses tie together.
struct Run {
  unsigned argument;
  uint32_t begin;
  uint32_t end;
  /// Nonzero if the bytes are addressed, and so keep their source alignment.
  uint32_t spanAlign = 0;
  /// Set if every access extends the argument in this way.
  std::optional<Extension> extension;
  /// Offsets count from the start of the argument.
  SmallVector<Need, 1> needs;

  uint32_t getSize() const { return end - begin; }
  unsigned getRank() const {
    return llvm::min_element(
               needs,
               [](const Need &a, const Need &b) { return a.rank < b.rank; })
        ->rank;
  }
};
} // namespace

static SmallVector<Run, 0> mergeOverlapping(SmallVector<Run, 0> runs) {
  llvm::stable_sort(runs, [](const Run &a, const Run &b) {
    return std::pair(a.argument, a.begin) < std::pair(b.argument, b.begin);
  });
  SmallVector<Run, 0> merged;
  for (Run &run : runs) {
    Run *last = merged.empty() ? nullptr : &merged.back();
    if (!last || last->argument != run.argument || last->end <= run.begin) {
      merged.push_back(std::move(run));
      continue;
    }
    last->end = std::max(last->end, run.end);
    last->spanAlign = std::max(last->spanAlign, run.spanAlign);
    if (last->extension != run.extension)
      last->extension.reset();
    llvm::append_range(last->needs, run.needs);
  }
  return merged;
}

/// Merges values and spans. A run with a span starts at a multiple of its
/// argument's alignment, so that every byte keeps the alignment that it had.
static SmallVector<Run, 0> mergeAligned(SmallVector<Run, 0> runs) {
  for (bool moved = true; moved;) {
    runs = mergeOverlapping(std::move(runs));
    moved = false;
    for (Run &run : runs) {
      if (run.spanAlign && run.begin % run.spanAlign) {
        run.begin = llvm::alignDown(run.begin, run.spanAlign);
        moved = true;
      }
    }
  }
  return runs;
}

/// Scalar loads need only dwords, but register pairs are aligned.
static uint32_t getValueAlignment(uint32_t size) {
  return size % 8 == 0 ? 8 : std::min<uint32_t>(4, llvm::PowerOf2Ceil(size));
}

/// Takes the most urgent values out of runs that stay in the segment.
static void copyIntoWindow(SmallVectorImpl<Run> &runs, PackOptions options) {
  SmallVector<Run, 0> values;
  for (const Run &run : runs)
    for (const Need &need : run.needs)
      values.push_back(
          {run.argument, need.offset, need.offset + need.size, 0, {}, {need}});
  values = mergeOverlapping(std::move(values));
  llvm::sort(values, [](const Run &a, const Run &b) {
    return a.getRank() < b.getRank();
  });

  size_t numRuns = runs.size();
  for (const Run &value : values) {
    if (value.getSize() > options.windowBytes)
      continue;
    options.windowBytes -= value.getSize();
    Run &host = *std::find_if(
        runs.begin(), runs.begin() + numRuns, [&](const Run &run) {
          return run.argument == value.argument && value.end <= run.end;
        });
    if (!host.spanAlign || value.getSize() > options.spareBytes)
      continue;
    options.spareBytes -= value.getSize();
    llvm::erase_if(host.needs, [&](const Need &need) {
      return need.offset >= value.begin && need.offset < value.end;
    });
    runs.push_back(value);
  }
}

Pieces kabi::getPackedPieces(const Signature &signature,
                             ArrayRef<Access> accesses, PackOptions options) {
  SmallVector<Run, 0> runs;
  bool hasSpans = false;
  for (auto [rank, access] : llvm::enumerate(accesses)) {
    if (!access.isArgument() || !access.size)
      continue;
    Run run{access.argument,
            access.offset,
            access.offset + access.size,
            0,
            access.extension,
            {}};
    if (access.isSpan())
      run.spanAlign = signature.getArgument(access.argument).getByteAlignment();
    else
      run.needs.push_back({access.offset, access.size, unsigned(rank)});
    // The runtime replaces an LDS pointer argument, so it must find all of it.
    const Parameter &parameter =
        signature.getParameters()[*signature.findParameter(
            access.argument, access.offset, access.size)];
    if (isa<LLVM::LLVMPointerType>(parameter.type)) {
      run.begin = parameter.offsetInArgument;
      run.end = run.begin + parameter.size;
    }
    hasSpans |= access.isSpan();
    runs.push_back(std::move(run));
  }
  runs = mergeAligned(std::move(runs));

  if (hasSpans) {
    for (const Run &run : runs)
      options.spareBytes -= std::min<uint64_t>(
          options.spareBytes,
          llvm::alignTo(run.getSize(), std::max(run.spanAlign, 4u)));
    copyIntoWindow(runs, options);
  }

  Pieces pieces;
  for (Run &run : runs) {
    SlotSource source{{}, run.argument, run.begin};
    if (run.extension && options.hostExtension) {
      source.extension = run.extension;
      pieces.add(source, 4, 4).needs = {{0, 4, run.getRank()}};
      continue;
    }
    for (Need &need : run.needs)
      need.offset -= run.begin;
    pieces
        .add(source, run.getSize(),
             run.spanAlign ? run.spanAlign : getValueAlignment(run.getSize()))
        .needs = std::move(run.needs);
  }
  DenseSet<uint32_t> steps;
  for (auto [rank, access] : llvm::enumerate(accesses))
    if (access.step && steps.insert(*access.step).second)
      pieces.add(access, access.size, access.size).needs = {
          {0, access.size, unsigned(rank)}};
  return pieces;
}
