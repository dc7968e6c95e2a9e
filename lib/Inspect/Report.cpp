//===- Report.cpp - All that is known about a file's kernels --------------===//

#include "kabi/Inspect/Report.h"

#include "Names.h"
#include "kabi/Object/ObjectPlan.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;
using kabi::object::CodeObject;

StringRef KernelReport::getSourceName() const {
  return storedPlan ? StringRef(storedPlan->name)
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

  for (const object::Kernel &kernel : object.kernels) {
    KernelReport report{&object, &kernel, bySymbol.lookup(kernel.name), {}, {}};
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
  if (Error error = object::findCodeObjects(file).moveInto(report.found))
    return createStringError(toPrintable(toString(std::move(error))));

  SetVector<StringRef> targets;
  for (auto [index, buffer] : enumerate(report.found.objects)) {
    CodeObject object;
    Error error = object::readCodeObject(buffer).moveInto(object);
    if (!error) {
      targets.insert(object.getTargetId());
      if (is_contained({StringRef(), object.chip, object.getTargetId()},
                       options.chip))
        error = report.addKernels(std::move(object), options.filter);
    }
    if (!error)
      continue;
    std::string message = toString(std::move(error));
    if (buffer.getBufferStart() != file.getBufferStart())
      message = ("code object " + Twine(index) + " (" +
                 buffer.getBufferIdentifier() + "): " + message)
                    .str();
    return createStringError(toPrintable(message));
  }
  if (report.objects.empty())
    return createStringError(toPrintable("no code object is for '" +
                                         options.chip + "'; the file has " +
                                         join(targets, ", ")));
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
    Expected<plan::Kernel> plan = kernel.getPlan();
    if (!plan)
      return createStringError(toPrintable(toString(plan.takeError())));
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
