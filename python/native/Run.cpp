//===- Run.cpp - The CPU run's C API in Python ----------------------------===//

#include "Call.h"
#include "Dispatch.h"

using namespace kabi::python;

using Program = Handle<KabiProgram, kabiProgramDestroy>;
using Memory = Handle<KabiMemory, kabiMemoryDestroy>;

static nb::tuple run(Program &self, const nb::bytes &name,
                     const std::vector<nb::bytes> &arguments,
                     nb::handle members, Memory &memory,
                     const Options &options) {
  std::vector<const void *> pointers;
  for (const nb::bytes &argument : arguments)
    pointers.push_back(argument.data());
  Dispatch dispatch(members);
  return call<kabiProgramRun>(self, name, pointers.data(), pointers.size(),
                              &dispatch, memory, options);
}

/// The view is good until the memory is next used.
static nb::object view(Memory &self, uint64_t address, size_t size) {
  void *bytes = kabiMemoryGetBytes(self.object.get(), address, size);
  if (!bytes)
    throw nb::index_error("no buffer holds these bytes");
  return nb::steal(
      PyMemoryView_FromMemory(static_cast<char *>(bytes), size, PyBUF_WRITE));
}

void kabi::python::bindRun(nb::module_ &module) {
  nb::class_<Memory>(module, "Memory")
      .def("__init__",
           [](Memory *self) {
             (new (self) Memory)->object.reset(kabiMemoryCreate());
           })
      .def("allocate",
           [](Memory &self, const nb::bytes &name, size_t size) {
             return kabiMemoryAllocate(self.object.get(), name.c_str(), size);
           })
      .def("view", view);
  nb::class_<Program>(module, "Program").def("run", run);
  module.def("create_program", &create<kabiProgramCreate, Program>);
}
