//===- Packer.cpp - The runtime's C API in Python -------------------------===//
//
// `pack` runs once for each launch, so it is a plain CPython method. It finds
// the bytes of each argument, and the runtime places them. What is rare goes to
// methods of the subclass, kabi.Kernel.
//
//===----------------------------------------------------------------------===//

#include "Convert.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <memory>

using namespace kabi::python;

namespace {
struct Plan {
  std::shared_ptr<KabiPlan> handle;
};

struct Packer {
  Packer(const Plan &owner, size_t index)
      : plan(owner.handle), kernel(kabiPlanGetKernel(plan.get(), index)) {
    if (!kernel)
      throw nb::index_error();
    segmentSize = kabiKernelGetSegmentSize(kernel);
    for (size_t i = 0; const auto *item = kabiKernelGetArgument(kernel, i); ++i)
      converters.emplace_back(*item);
  }

  std::shared_ptr<KabiPlan> plan;
  const KabiKernel *kernel;
  size_t segmentSize;
  std::vector<Converter> converters;
};

/// An array that is on the stack if it is short, and is not initialised.
template <typename T>
class Scratch {
public:
  explicit Scratch(size_t size)
      : spilled(size > std::size(local) ? new T[size] : nullptr) {}
  T *data() { return spilled ? spilled.get() : local; }

private:
  T local[128];
  std::unique_ptr<T[]> spilled;
};

/// The bytes of the arguments of one call.
class Arguments {
public:
  Arguments(nb::handle self, const Packer &packer)
      : self(self), converters(packer.converters), cells(converters.size()),
        pointers(converters.size()) {}

  const void *const *convert(PyObject *const *values, size_t count) {
    if (__builtin_expect(count != converters.size(), false))
      values = flatten(values, count);
    const void **pointer = pointers.data();
    uint64_t *cell = cells.data();
    for (const Converter &converter : converters) {
      *pointer = converter.convert(*values, *cell);
      if (__builtin_expect(!*pointer, false))
        *pointer = convertObject(converter, *values, *cell);
      ++values, ++pointer, ++cell;
    }
    return pointers.data();
  }

private:
  PyObject *const *flatten(PyObject *const *values, size_t count);
  const void *convertObject(const Converter &converter, nb::handle value,
                            uint64_t &cell);
  PyObject *keep(nb::object object) {
    return kept.emplace_back(std::move(object)).ptr();
  }

  nb::handle self;
  const std::vector<Converter> &converters;
  Scratch<uint64_t> cells;
  Scratch<const void *> pointers;
  /// Objects that were made for this call, and that `pointers` may point into.
  std::vector<nb::object> kept;
};
} // namespace

static nb::object checked(PyObject *object) {
  if (!object)
    throw nb::python_error();
  return nb::steal(object);
}

PyObject *const *Arguments::flatten(PyObject *const *values, size_t count) {
  nb::object flat =
      checked(PyObject_Vectorcall(self.attr("_flatten").ptr(), values, count,
                                  /*kwnames=*/nullptr));
  if (!PyTuple_Check(flat.ptr()) || nb::len(flat) != converters.size())
    throw nb::type_error(kabiStatusGetMessage(KabiErrorArgumentCount));
  return PySequence_Fast_ITEMS(keep(std::move(flat)));
}

const void *Arguments::convertObject(const Converter &converter,
                                     nb::handle value, uint64_t &cell) {
  // Tensors and structs are common enough to be spared a call into Python.
  static PyObject *const dataPtr = PyUnicode_InternFromString("data_ptr");
  nb::object reduced;
  if (converter.isPointer() && nb::hasattr(value.type(), dataPtr))
    reduced = checked(PyObject_CallMethodNoArgs(value.ptr(), dataPtr));
  else if (converter.isBytes() && PyObject_CheckBuffer(value.ptr()))
    reduced = checked(PyBytes_FromObject(value.ptr()));
  if (reduced)
    if (const void *bytes = converter.convert(keep(reduced), cell))
      return bytes;

  size_t index = &converter - converters.data();
  PyObject *plain = keep(self.attr("_reduce")(index, value));
  const void *bytes = converter.getBytes(plain);
  if (bytes || (bytes = converter.convert(plain, cell)))
    return bytes;
  nb::object error = self.attr("_overflow")(index, value);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

/// Makes `Body` a method that CPython can call.
template <auto Body>
static PyObject *asMethod(PyObject *self, PyObject *const *values,
                          Py_ssize_t count, PyObject *keywords) noexcept {
  try {
    if (!nb::inst_ready(self))
      throw nb::type_error("the kernel is not initialised");
    return Body(self, *nb::inst_ptr<Packer>(self), values, count, keywords)
        .release()
        .ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return nullptr;
}

static nb::object pack(nb::handle self, const Packer &packer,
                       PyObject *const *values, size_t count,
                       PyObject *keywords) {
  Arguments arguments(self, packer);
  const void *const *pointers = arguments.convert(values, count);
  nb::object segment =
      checked(PyBytes_FromStringAndSize(nullptr, packer.segmentSize));
  char *bytes = PyBytes_AS_STRING(segment.ptr());
  kabiKernelPack(packer.kernel, pointers, packer.converters.size(), bytes,
                 packer.segmentSize);
  if (__builtin_expect(!keywords, true))
    return segment;

  nb::object dispatch = checked(PyObject_Vectorcall(
      self.attr("_dispatch").ptr(), values + count, 0, keywords));
  if (dispatch.is_none())
    return segment;
  using Triple = std::array<uint32_t, 3>;
  auto grid = nb::cast<Triple>(dispatch[0]),
       group = nb::cast<Triple>(dispatch[1]);
  auto offset = nb::cast<std::array<uint64_t, 3>>(dispatch[2]);
  std::vector<KabiRuntimeValue> runtime;
  for (nb::handle item : dispatch[5])
    runtime.push_back(
        {nb::cast<KabiRuntimeField>(item[0]), nb::cast<uint64_t>(item[1])});
  KabiDispatch fields = {
      {grid[0], grid[1], grid[2]},
      {uint16_t(group[0]), uint16_t(group[1]), uint16_t(group[2])},
      nb::cast<uint16_t>(dispatch[3]),
      {offset[0], offset[1], offset[2]},
      nb::cast<uint32_t>(dispatch[4]),
      runtime.data(),
      runtime.size()};
  if (KabiStatus status = kabiKernelFillHiddenFields(
          packer.kernel, &fields, bytes, packer.segmentSize)) {
    PyErr_SetString(PyExc_ValueError, kabiStatusGetMessage(status));
    throw nb::python_error();
  }
  return segment;
}

/// The pointers and the segment share one buffer, which the array keeps alive.
static nb::object packParams(nb::handle self, const Packer &packer,
                             PyObject *const *values, size_t count,
                             PyObject *keywords) {
  if (keywords)
    throw nb::type_error("pack_params() takes no keyword arguments");
  Arguments arguments(self, packer);
  const void *const *pointers = arguments.convert(values, count);
  size_t numParams = kabiKernelGetNumParams(packer.kernel);
  size_t start = (numParams + numParams % 2) * sizeof(void *);
  nb::object buffer = checked(
      PyByteArray_FromStringAndSize(nullptr, start + packer.segmentSize));
  char *bytes = PyByteArray_AS_STRING(buffer.ptr());
  kabiKernelPackParams(packer.kernel, pointers, packer.converters.size(),
                       bytes + start, packer.segmentSize,
                       reinterpret_cast<void **>(bytes), numParams);
  return self.attr("_view_params")(buffer);
}

template <auto Body>
static void addMethod(nb::handle type, const char *name, const char *doc) {
  static PyMethodDef method = {
      name,
      reinterpret_cast<PyCFunction>(reinterpret_cast<void *>(asMethod<Body>)),
      METH_FASTCALL | METH_KEYWORDS, doc};
  type.attr(name) = checked(
      PyDescr_NewMethod(reinterpret_cast<PyTypeObject *>(type.ptr()), &method));
}

static void bindPlan(nb::module_ &module) {
  nb::class_<Plan>(module, "Plan")
      .def("__init__",
           [](Plan *self, const nb::bytes &stored) {
             KabiPlan *plan;
             char message[512];
             if (kabiPlanOpenStored(stored.data(), stored.size(), &plan,
                                    message, sizeof(message)))
               throw nb::value_error(message);
             new (self) Plan{{plan, kabiPlanClose}};
           })
      .def("names", [](const Plan &self) {
        nb::list names;
        for (size_t i = 0;
             const KabiKernel *kernel = kabiPlanGetKernel(self.handle.get(), i);
             ++i)
          names.append(decode(kabiKernelGetName(kernel)));
        return names;
      });
}

static nb::list describeArguments(const Packer &self) {
  nb::list arguments;
  for (size_t i = 0; const auto *item = kabiKernelGetArgument(self.kernel, i);
       ++i)
    arguments.append(nb::make_tuple(decode(item->name), decode(item->type),
                                    int(item->kind), item->size, item->align,
                                    item->bits, item->memrefRank));
  return arguments;
}

void kabi::python::bindPacker(nb::module_ &module) {
  bindPlan(module);
  nb::enum_<KabiRuntimeField>(module, "RuntimeField")
      .value("printf_buffer", KabiRuntimePrintfBuffer)
      .value("hostcall_buffer", KabiRuntimeHostcallBuffer)
      .value("multigrid_sync_arg", KabiRuntimeMultigridSyncArg)
      .value("heap_v1", KabiRuntimeHeapV1)
      .value("default_queue", KabiRuntimeDefaultQueue)
      .value("completion_action", KabiRuntimeCompletionAction)
      .value("private_base", KabiRuntimePrivateBase)
      .value("shared_base", KabiRuntimeSharedBase)
      .value("queue_ptr", KabiRuntimeQueuePtr);

  nb::class_<Packer> type(module, "Packer");
  type.def(nb::init<const Plan &, size_t>())
      .def_prop_ro("name",
                   [](const Packer &self) {
                     return decode(kabiKernelGetName(self.kernel));
                   })
      .def_prop_ro("symbol",
                   [](const Packer &self) {
                     return decode(kabiKernelGetSymbol(self.kernel));
                   })
      .def_ro("segment_size", &Packer::segmentSize)
      .def_prop_ro("segment_align",
                   [](const Packer &self) {
                     return kabiKernelGetSegmentAlign(self.kernel);
                   })
      .def_prop_ro("num_params",
                   [](const Packer &self) {
                     return kabiKernelGetNumParams(self.kernel);
                   })
      .def(
          "_get_abi",
          [](const Packer &self) { return int(kabiKernelGetAbi(self.kernel)); })
      .def("_get_arguments", describeArguments)
      .def("_needs", [](const Packer &self, KabiRuntimeField field) {
        return kabiKernelNeedsRuntimeField(self.kernel, field);
      });
  addMethod<pack>(
      type, "pack",
      "pack($self, /, *arguments, grid=None, block=None, dynamic_lds=0, "
      "global_offset=(), runtime=None)\n--\n\n"
      "Returns the kernarg segment for the arguments of the source signature.\n"
      "Hidden fields are zero, unless `grid` and `block` are given.");
  addMethod<packParams>(type, "pack_params",
                        "pack_params($self, /, *arguments)\n--\n\n"
                        "Returns HIP's `kernelParams`: a ctypes array that "
                        "owns what it points to.");
}
