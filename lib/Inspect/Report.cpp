//===- Report.cpp - All that is known about a file's kernels --------------===//

#include "kabi/Inspect/Report.h"

#include "Names.h"
#include "kabi/Object/ObjectPlan.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;
using kabi::object::CodeObject;

StringRef KernelReport::getSourceName() const {
  return storedPlan && !isTwin ? StringRef(storedPlan->name)
                               : object::getSourceName(kernel->name);
}

StringRef KernelReport::getTargetId() const { return object->getTargetId(); }

Expected<plan::Kernel> KernelReport::getPlan() const {
  if (storedPlan)
    return *storedPlan;
  return object::derivePlan(*kernel);
}

Error Report::addKernels(CodeObject read, StringRef filter) {
  const CodeObject &object = objects.emplace_back(std::move(read));
  if (Error error =
          object::readStoredPlan(object).moveInto(plans.emplace_back()))
    return error;
  DenseMap<StringRef, const plan::Kernel *> bySymbol;
  for (const plan::Kernel &plan : plans.back().kernels)
    bySymbol[plan.symbol] = &plan;
  DenseSet<StringRef> symbols, rewritten;
  for (const object::Kernel &kernel : object.kernels) {
    StringRef source = object::getSourceName(kernel.name);
    (source == kernel.name ? symbols : rewritten).insert(source);
  }

  for (const object::Kernel &kernel : object.kernels) {
    KernelReport report{&object, &kernel, bySymbol.lookup(kernel.name), {}, {}};
    report.hasTwin = rewritten.contains(kernel.name);
    report.isTwin = !symbols.contains(kernel.name) &&
                    symbols.contains(object::getSourceName(kernel.name));
    report.displayName = demangle(report.getSourceName());
    if (kernel.name.contains(filter) ||
        StringRef(report.displayName).contains(filter))
      kernels.push_back(std::move(report));
  }
  return Error::success();
}

Expected<Report> Report::create(MemoryBufferRef file, const Options &options) {
  Report report;
  report.fileName = file.getBufferIdentifier().str();
  auto explain = [](Error error) {
    return createStringError(toPrintable(toString(std::move(error))));
  };
  if (Error error = object::findCodeObjects(file).moveInto(report.found))
    return explain(std::move(error));
  auto chosen = object::readCodeObjects(report.found, options.chip);
  if (!chosen)
    return explain(chosen.takeError());
  for (object::ChosenObject &each : *chosen)
    if (Error error = report.addKernels(std::move(each.object), options.filter))
      return explain(std::move(error));
  if (report.kernels.empty() && !options.filter.empty())
    return createStringError(
        toPrintable("no kernel's name contains '" + options.filter + "'"));

  if (options.disassemble) {
    std::vector<disassembly::KernelCode> code;
    for (const KernelReport &kernel : report.kernels)
      code.push_back({kernel.object->chip, kernel.kernel});
    for (auto [kernel, statistics] :
         zip_equal(report.kernels, disassembly::computeStatistics(code)))
      kernel.statistics = statistics;
  }
  return report;
}

Expected<plan::Plan> Report::getPlan() const {
  plan::Plan result;
  DenseMap<StringRef, size_t> indices;
  for (const KernelReport &kernel : kernels) {
    if (kernel.hasTwin)
      continue;
    Expected<plan::Kernel> plan = kernel.getPlan();
    if (!plan)
      return createStringError(toPrintable(toString(plan.takeError())));
    // Within its object, a twin's plan needs a name of its own.
    plan->name = kernel.getSourceName().str();
    auto [entry, isNew] =
        indices.try_emplace(kernel.getSourceName(), result.kernels.size());
    if (isNew)
      result.kernels.push_back(std::move(*plan));
    else if (plan::encode({{*plan}}) !=
             plan::encode({{result.kernels[entry->second]}}))
      return createStringError("kernel '" + toPrintable(plan->name) +
                               "' has several layouts in this file, but a plan "
                               "holds one; choose a chip or a filter");
  }
  return result;
}
