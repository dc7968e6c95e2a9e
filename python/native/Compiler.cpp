//===- Compiler.cpp - The compiler's C API in Python ----------------------===//
//
// Each function mirrors one of the C API. The package gives them their types,
// defaults and exceptions.
//
//===----------------------------------------------------------------------===//

#include "Call.h"

using namespace kabi::python;

using Module = Handle<KabiModule, kabiModuleDestroy>;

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
  bindDLPack(module);
  bindLauncher(module);
  bindPacker(module);
  bindRun(module);

  nb::class_<Module>(module, "Module")
      .def("run", &call<kabiModuleRunPasses, Module, nb::bytes, Options>)
      .def("compile", &call<kabiModuleCompile, Module, KabiOutput, Options>)
      .def("print", &call<kabiModulePrint, Module, KabiModuleFormat>)
      .def("binary", &call<kabiModuleGetBinary, Module, nb::bytes>);
  module.def("parse", &create<kabiModuleParse, Module>)
      .def("compile", &call<kabiCompile, Input, KabiOutput, Options>)
      .def("rewrite_boundary", &call<kabiRewriteBoundary, Input, Options>)
      .def("finish_object", &call<kabiFinishObject, Input>)
      .def("describe_type", &call<kabiDescribeType, nb::bytes>)
      .def("inspect", &call<kabiInspect, Input, KabiReportFormat, Options>)
      .def("diff",
           &call<kabiInspectDiff, Input, Input, KabiReportFormat, Options>)
      .def("extract", &call<kabiExtractCodeObjects, Input, nb::bytes>);
}
