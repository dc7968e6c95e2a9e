//===- Figures.cpp - The numbers that every output shows ------------------===//

#include "Figures.h"

#include "ByteMap.h"
#include "Names.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;
using disassembly::Statistics;
using kabi::object::Kernel;

template <auto Member>
static Figure::Value getMetadata(const KernelReport &report) {
  return report.kernel->*Member;
}

template <auto Member>
static Figure::Value getStatistic(const KernelReport &report) {
  if (!report.statistics)
    return std::nullopt;
  return *report.statistics.*Member;
}

static Figure::Value getPadding(const KernelReport &report) {
  return countPadding(*report.kernel);
}

static Figure::Value getPreload(const KernelReport &report) {
  return report.kernel->descriptor.preloadLength;
}

ArrayRef<Figure> inspect::getFigures() {
  using F = Figure;
  static constexpr Figure figures[] = {
      {"kernarg_size", "kernarg bytes", "bytes", F::Segment, F::Lower, true,
       getMetadata<&Kernel::segmentSize>},
      {"padding_size", "padding bytes", "pad", F::Segment, F::Lower, true,
       getPadding},
      {"preload_dwords", "preloaded dwords", "preload", F::Segment, F::Neither,
       false, getPreload},
      {"kernarg_loads", "kernarg loads", "loads", F::Segment, F::Lower, true,
       getStatistic<&Statistics::kernargLoads>},
      {"instructions", "instructions", "insts", F::Code, F::Lower, true,
       getStatistic<&Statistics::instructions>},
      {"flat_accesses", "flat accesses", "flat", F::Code, F::Lower, true,
       getStatistic<&Statistics::flatAccesses>},
      {"scratch_accesses", "scratch accesses", "", F::Code, F::Lower, true,
       getStatistic<&Statistics::scratchAccesses>},
      {"compare_and_swaps", "compare-and-swaps", "", F::Code, F::Lower, true,
       getStatistic<&Statistics::compareAndSwaps>},
      {"scratch_size", "scratch bytes", "scratch", F::Code, F::Lower, false,
       getMetadata<&Kernel::scratchBytes>},
      {"lds_size", "LDS bytes", "", F::Code, F::Lower, false,
       getMetadata<&Kernel::ldsBytes>},
      {"sgprs", "SGPRs", "sgpr", F::Resources, F::Lower, false,
       getMetadata<&Kernel::sgprs>},
      {"vgprs", "VGPRs", "vgpr", F::Resources, F::Lower, false,
       getMetadata<&Kernel::vgprs>},
      {"agprs", "AGPRs", "", F::Resources, F::Lower, false,
       getMetadata<&Kernel::agprs>},
      {"sgpr_spills", "SGPR spills", "", F::Resources, F::Lower, false,
       getMetadata<&Kernel::sgprSpills>},
      {"vgpr_spills", "VGPR spills", "", F::Resources, F::Lower, false,
       getMetadata<&Kernel::vgprSpills>},
      {"occupancy", "waves per SIMD", "waves", F::Resources, F::Higher, false,
       getStatistic<&Statistics::occupancy>},
  };
  return figures;
}

std::string inspect::toText(Figure::Value value) {
  return value ? std::to_string(*value) : "-";
}

static Figure::Value hasNoLoad(const KernelReport &report) {
  if (!report.statistics)
    return std::nullopt;
  return report.statistics->kernargLoads == 0;
}

std::vector<Total> inspect::getTotals(ArrayRef<const KernelReport *> kernels) {
  auto sum = [&](Figure::Value (*get)(const KernelReport &)) {
    Figure::Value total;
    for (const KernelReport *kernel : kernels)
      if (Figure::Value value = get(*kernel))
        total = total.value_or(0) + *value;
    return total;
  };
  std::vector<Total> totals;
  for (const Figure &figure : getFigures())
    if (figure.hasTotal)
      totals.push_back({figure.label, figure.goal, sum(figure.get)});
  totals.push_back(
      {"kernels with no kernarg load", Figure::Higher, sum(hasNoLoad)});
  totals.push_back({"kernels whose first access waits", Figure::Lower,
                    sum(getStatistic<&Statistics::firstAccessWaits>)});
  return totals;
}

std::vector<Total> inspect::getTotals(const Report &report) {
  return getTotals(to_vector(make_pointer_range(report.getKernels())));
}

std::vector<std::string>
inspect::getRowNames(ArrayRef<const KernelReport *> kernels) {
  std::vector<std::string> names =
      shortenNames(map_to_vector(kernels, [](const KernelReport *kernel) {
        return StringRef(kernel->displayName);
      }));
  for (auto [name, kernel] : zip_equal(names, kernels))
    name = toPrintable(name) + (kernel->isTwin ? " [twin]" : "");
  return names;
}

std::vector<std::string> inspect::getRemarks(const KernelReport &report) {
  std::vector<std::string> remarks;
  if (report.statistics && report.statistics->firstAccessWaits)
    remarks.push_back("The first memory access waits for a kernarg load.");
  if (report.statistics && report.statistics->undecodedWords)
    remarks.push_back(countOf(report.statistics->undecodedWords, "word") +
                      " of the code did not decode, so counts may be low.");
  if (report.kernel->usesDynamicStack)
    remarks.push_back("The stack can outgrow the scratch bytes shown.");
  return remarks;
}
