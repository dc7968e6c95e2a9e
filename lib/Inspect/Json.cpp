//===- Json.cpp - Show a report as JSON -----------------------------------===//

#include "kabi/Inspect/Print.h"

#include "Figures.h"
#include "kabi/Object/PlanJSON.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;
using kabi::object::UserSgpr;

static void printEntry(const kabi::object::ArgumentEntry &entry,
                       json::OStream &json) {
  json.attribute("offset", entry.offset);
  json.attribute("size", entry.size);
  json.attribute("kind", toJSONString(entry.kind));
  for (auto [key, text] :
       {std::pair("name", entry.name), std::pair("type_name", entry.typeName),
        std::pair("address_space", entry.addressSpace)})
    if (!text.empty())
      json.attribute(key, toJSONString(text));
  if (entry.originalIndex)
    json.attribute("original_arg_index", *entry.originalIndex);
  if (entry.originalOffset)
    json.attribute("original_arg_offset", *entry.originalOffset);
  if (entry.extension != plan::Extension::None)
    json.attribute("extension", StringRef(plan::getName(entry.extension)));
}

static void printDescriptor(const kabi::object::KernelDescriptor &descriptor,
                            json::OStream &json) {
  json.attribute("kernarg_size", descriptor.kernargSize);
  json.attribute("preload_length", descriptor.preloadLength);
  json.attribute("preload_offset", descriptor.preloadOffset);
  json.attribute("user_sgpr_count", descriptor.userSgprCount);
  json.attributeObject("user_sgprs", [&] {
    for (unsigned i = 0; i <= unsigned(UserSgpr::Preload); ++i)
      if (std::optional<unsigned> first = descriptor.getFirstSgpr(UserSgpr(i)))
        json.attribute(getName(UserSgpr(i)), *first);
  });
}

static void printKernel(const KernelReport &report, json::OStream &json) {
  const kabi::object::Kernel &kernel = *report.kernel;
  json.attribute("name", toJSONString(kernel.name));
  json.attribute("source_name", toJSONString(report.getSourceName()));
  json.attribute("demangled_name", toJSONString(report.displayName));
  json.attribute("target", toJSONString(report.object->target));
  json.attribute("chip", toJSONString(report.object->chip));
  json.attribute("code_object_version", report.object->version);
  json.attribute("wave_size", kernel.waveSize);
  json.attribute("max_workgroup_size", kernel.maxWorkgroupSize);
  json.attribute("uses_dynamic_stack", kernel.usesDynamicStack);
  json.attribute("code_size", kernel.code.size());
  json.attribute("kernarg_align", kernel.segmentAlign);
  for (const Figure &figure : getFigures())
    json.attribute(figure.jsonKey, figure.get(report));
  const auto &statistics = report.statistics;
  json.attribute("first_access_waits",
                 statistics ? json::Value(statistics->firstAccessWaits)
                            : nullptr);
  json.attribute("undecoded_words",
                 statistics ? json::Value(statistics->undecodedWords)
                            : nullptr);
  json.attributeObject("descriptor",
                       [&] { printDescriptor(kernel.descriptor, json); });
  json.attributeArray("args", [&] {
    for (const kabi::object::ArgumentEntry &entry : kernel.args)
      json.object([&] { printEntry(entry, json); });
  });
  json.attribute("has_stored_plan", report.storedPlan != nullptr);
  std::optional<plan::Kernel> plan = expectedToOptional(report.getPlan());
  json.attribute("plan", plan ? toJSON(*plan) : nullptr);
}

void inspect::printJson(const Report &report, raw_ostream &os) {
  json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    json.attributeArray("kernels", [&] {
      for (const KernelReport &kernel : report.getKernels())
        json.object([&] { printKernel(kernel, json); });
    });
  });
  os << '\n';
}
