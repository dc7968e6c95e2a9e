//===- Compiler.cpp - The compiler's C API in Python ----------------------===//
//
// Each function mirrors one of the C API. The package gives them their types,
// defaults and exceptions.
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include <memory>

using namespace kabi::python;

namespace {
struct Module {
  std::unique_ptr<KabiModule, void (*)(KabiModule *)> handle;
};
} // namespace

nb::tuple kabi::python::takeResult(KabiResult *result) {
  std::unique_ptr<KabiResult, void (*)(KabiResult *)> owner(result,
                                                            kabiResultDestroy);
  nb::list diagnostics, timings;
  for (size_t i = 0; const auto *item = kabiResultGetDiagnostic(result, i); ++i)
    diagnostics.append(nb::make_tuple(int(item->severity),
                                      decode(item->message), decode(item->file),
                                      item->line, item->column));
  for (size_t i = 0; const auto *item = kabiResultGetTiming(result, i); ++i)
    timings.append(
        nb::make_tuple(decode(item->name), item->depth, item->seconds));
  nb::object data = nb::none();
  if (kabiResultSucceeded(result))
    data = nb::bytes(kabiResultGetData(result), kabiResultGetSize(result));
  return nb::make_tuple(data, diagnostics, timings);
}

static void bindModule(nb::module_ &module) {
  nb::class_<Module>(module, "Module")
      .def("run",
           [](Module &self, const nb::bytes &pipeline, const Options &options) {
             return call(kabiModuleRunPasses, self.handle.get(),
                         pipeline.c_str(), unwrap(options).data(),
                         options.size());
           })
      .def("compile",
           [](Module &self, KabiOutput output, const Options &options) {
             return call(kabiModuleCompile, self.handle.get(), output,
                         unwrap(options).data(), options.size());
           })
      .def("print",
           [](Module &self, KabiModuleFormat format) {
             return call(kabiModulePrint, self.handle.get(), format);
           })
      .def("binary", [](Module &self, const nb::bytes &name) {
        return call(kabiModuleGetBinary, self.handle.get(), name.c_str());
      });

  module.def("parse", [](const Input &input, const Options &options) {
    KabiModule *parsed = nullptr;
    nb::tuple result = call(kabiModuleParse, unwrap(input),
                            unwrap(options).data(), options.size(), &parsed);
    return std::pair(Module{{parsed, kabiModuleDestroy}}, result);
  });
}

static void bindEnums(nb::module_ &module) {
  nb::enum_<KabiOutput>(module, "Output")
      .value("hsaco", KabiOutputCodeObject)
      .value("asm", KabiOutputAssembly)
      .value("llvm", KabiOutputLLVMIR)
      .value("mlir", KabiOutputLoweredMlir)
      .value("kabi", KabiOutputLaidOutMlir)
      .value("raised", KabiOutputRaisedMlir)
      .value("plan", KabiOutputPlan)
      .value("header", KabiOutputHeader);
  nb::enum_<KabiModuleFormat>(module, "ModuleFormat")
      .value("text", KabiModuleText)
      .value("located_text", KabiModuleTextWithLocations)
      .value("bytecode", KabiModuleBytecode)
      .value("contents", KabiModuleContents);
  nb::enum_<KabiReportFormat>(module, "ReportFormat")
      .value("text", KabiReportText)
      .value("summary", KabiReportSummary)
      .value("json", KabiReportJson)
      .value("html", KabiReportHtml)
      .value("fragments", KabiReportHtmlFragments)
      .value("plan", KabiReportPlan)
      .value("header", KabiReportHeader)
      .value("stored_plan", KabiReportStoredPlan);
}

NB_MODULE(_native, module) {
  module.attr("version") = kabiGetVersion();
  module.attr("llvm_version") = kabiGetLLVMVersion();
  bindEnums(module);
  bindModule(module);
  bindDLPack(module);
  bindPacker(module);
  bindRun(module);

  module.def("compile",
             [](const Input &input, KabiOutput output, const Options &options) {
               return call(kabiCompile, unwrap(input), output,
                           unwrap(options).data(), options.size());
             });
  module.def("describe_type", [](const nb::bytes &type) {
    return call(kabiDescribeType, type.c_str());
  });
  module.def("inspect", [](const Input &input, KabiReportFormat format,
                           const Options &options) {
    return call(kabiInspect, unwrap(input), format, unwrap(options).data(),
                options.size());
  });
  module.def("diff", [](const Input &before, const Input &after,
                        KabiReportFormat format, const Options &options) {
    return call(kabiInspectDiff, unwrap(before), unwrap(after), format,
                unwrap(options).data(), options.size());
  });
  module.def("extract", [](const Input &input, const nb::bytes &chip) {
    return call(kabiExtractCodeObject, unwrap(input), chip.c_str());
  });
}
