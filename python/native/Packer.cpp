//===- Packer.cpp - The runtime's C API in Python -------------------------===//
//
// `pack` runs once for each launch, so it is a plain CPython method. It finds
// the bytes of each argument, and the runtime places them. What is rare goes to
// methods of the subclass in kabi/_packer.py.
//
//===----------------------------------------------------------------------===//

#include "Convert.h"
#include "Dispatch.h"

#include <memory>
#include <string>

using namespace kabi::python;

namespace {
struct Plan {
  std::shared_ptr<KabiPlan> handle;
};

/// Tensors and structs are common enough to be spared a call into Python, where
/// it would have nothing to check.
struct Shortcut {
  /// The elements of a tensor matter only to a memref.
  bool takesAnyTensor = false;
  /// The last kind of buffer that Python has accepted for the argument.
  nb::object bufferType;
  std::string bufferFormat;
};

struct Packer {
  Packer(const Plan &owner, size_t index)
      : plan(owner.handle), kernel(kabiPlanGetKernel(plan.get(), index)) {
    if (!kernel)
      throw nb::index_error();
    segmentSize = kabiKernelGetSegmentSize(kernel);
    size_t memrefPointersEnd = 0;
    for (size_t i = 0; const auto *item = kabiKernelGetArgument(kernel, i);
         ++i) {
      if (item->memrefRank >= 0)
        memrefPointersEnd = i + 2;
      converters.emplace_back(*item);
      shortcuts.emplace_back().takesAnyTensor =
          converters.back().isPointer() && i >= memrefPointersEnd;
    }
  }

  std::shared_ptr<KabiPlan> plan;
  const KabiKernel *kernel;
  size_t segmentSize;
  std::vector<Converter> converters;
  /// Guarded by the GIL.
  mutable std::vector<Shortcut> shortcuts;
};

/// The bytes of the arguments of one call, whatever objects they are given as.
class Arguments {
public:
  Arguments(nb::handle self, const Packer &packer)
      : self(self), converters(packer.converters), shortcuts(packer.shortcuts),
        cells(converters.size()), pointers(converters.size()) {}

  const void *const *convert(PyObject *const *values, size_t count) {
    if (count != converters.size())
      values = flatten(values, count);
    for (size_t i = 0; i < converters.size(); ++i)
      if (!(pointers[i] = converters[i].convert(values[i], cells[i])))
        pointers[i] = convertObject(converters[i], values[i], cells[i]);
    return pointers.data();
  }

private:
  PyObject *const *flatten(PyObject *const *values, size_t count);
  const void *convertObject(const Converter &converter, nb::handle value,
                            uint64_t &cell);
  nb::object readBuffer(size_t index, nb::handle value);
  PyObject *keep(nb::object object) {
    return kept.emplace_back(std::move(object)).ptr();
  }

  nb::handle self;
  const std::vector<Converter> &converters;
  std::vector<Shortcut> &shortcuts;
  std::vector<uint64_t> cells;
  std::vector<const void *> pointers;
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
  PyObject *tuple = keep(std::move(flat));
  return PySequence_Fast_ITEMS(tuple);
}

/// Returns null if `value` gives no buffer.
nb::object Arguments::readBuffer(size_t index, nb::handle value) {
  Py_buffer view;
  if (PyObject_GetBuffer(value.ptr(), &view, PyBUF_FULL_RO) != 0) {
    PyErr_Clear();
    return {};
  }
  std::unique_ptr<Py_buffer, void (*)(Py_buffer *)> release(&view,
                                                            PyBuffer_Release);
  const char *format = view.format ? view.format : "B";
  Shortcut &shortcut = shortcuts[index];
  if (!shortcut.bufferType.is(value.type()) ||
      shortcut.bufferFormat != format) {
    nb::object bytes = self.attr("_reduce")(index, value);
    // The old type is released last, since that may let other threads run.
    shortcut.bufferFormat = format;
    std::exchange(shortcut.bufferType, nb::borrow(value.type()));
    return bytes;
  }
  nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, view.len));
  if (PyBuffer_ToContiguous(PyBytes_AS_STRING(bytes.ptr()), &view, view.len,
                            'C'))
    throw nb::python_error();
  return bytes;
}

const void *Arguments::convertObject(const Converter &converter,
                                     nb::handle value, uint64_t &cell) {
  static PyObject *const dataPtr = PyUnicode_InternFromString("data_ptr");
  size_t index = &converter - converters.data();
  nb::object reduced;
  if (shortcuts[index].takesAnyTensor && nb::hasattr(value.type(), dataPtr))
    reduced = checked(PyObject_CallMethodNoArgs(value.ptr(), dataPtr));
  else if (converter.isBytes())
    reduced = readBuffer(index, value);
  if (reduced)
    if (const void *bytes = converter.convert(keep(reduced), cell))
      return bytes;

  PyObject *plain = keep(self.attr("_reduce")(index, value));
  const void *bytes = converter.getBytes(plain);
  if (bytes || (bytes = converter.convert(plain, cell)))
    return bytes;
  nb::object error = self.attr("_overflow")(index, value);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

/// Returns null if `__init__` has not run.
static const Packer *getPacker(PyObject *self) {
  return nb::inst_ready(self) ? nb::inst_ptr<Packer>(self) : nullptr;
}

/// Makes `Body` a method that CPython can call.
template <auto Body>
[[gnu::noinline]] static PyObject *
asMethod(PyObject *self, PyObject *const *values, Py_ssize_t count,
         PyObject *keywords) noexcept {
  try {
    const Packer *packer = getPacker(self);
    if (!packer)
      throw nb::type_error("the kernel is not initialised");
    return Body(self, *packer, values, count, keywords).release().ptr();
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
  Dispatch fields(dispatch);
  if (KabiStatus status = kabiKernelFillHiddenFields(
          packer.kernel, &fields, bytes, packer.segmentSize)) {
    PyErr_SetString(PyExc_ValueError, kabiStatusGetMessage(status));
    throw nb::python_error();
  }
  return segment;
}

/// `pack` for the usual launch, which has only plain values and so needs no
/// allocation, clean-up or exception. Any other starts again.
static PyObject *packPlain(PyObject *self, PyObject *const *values,
                           Py_ssize_t count, PyObject *keywords) {
  constexpr size_t maxCount = 256;
  const Packer *packer = getPacker(self);
  if (__builtin_expect(keywords || !packer || size_t(count) > maxCount ||
                           size_t(count) != packer->converters.size(),
                       false))
    return asMethod<pack>(self, values, count, keywords);
  uint64_t cells[maxCount];
  const void *pointers[maxCount];
  const Converter *converters = packer->converters.data();
  for (Py_ssize_t i = 0; i < count; ++i) {
    pointers[i] = converters[i].convert(values[i], cells[i]);
    if (__builtin_expect(!pointers[i], false))
      return asMethod<pack>(self, values, count, keywords);
  }
  PyObject *segment = PyBytes_FromStringAndSize(nullptr, packer->segmentSize);
  if (segment)
    kabiKernelPack(packer->kernel, pointers, count, PyBytes_AS_STRING(segment),
                   packer->segmentSize);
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

/// Returns a list with the bytes of each argument.
static nb::object split(nb::handle self, const Packer &packer,
                        PyObject *const *values, size_t count, PyObject *) {
  Arguments arguments(self, packer);
  const void *const *pointers = arguments.convert(values, count);
  nb::list list;
  for (const Converter &converter : packer.converters)
    list.append(nb::bytes(*pointers++, converter.getSize()));
  return list;
}

template <auto Method>
static void addMethod(nb::type_object type, const char *name, const char *doc) {
  static PyMethodDef method = {
      name, reinterpret_cast<PyCFunction>(reinterpret_cast<void *>(Method)),
      METH_FASTCALL | METH_KEYWORDS, doc};
  type.attr(name) = checked(
      PyDescr_NewMethod(reinterpret_cast<PyTypeObject *>(type.ptr()), &method));
}

/// CPython calls a method fastest on the very type that defines it, so each
/// subclass gets its own.
static void addPack(nb::type_object type) {
  if (!PyObject_IsSubclass(type.ptr(), nb::type<Packer>().ptr()))
    throw nb::type_error("expected a subclass of Packer");
  addMethod<packPlain>(
      type, "pack",
      "pack($self, /, *arguments, grid=None, block=None, dynamic_lds=0, "
      "global_offset=(), runtime=None)\n--\n\n"
      "Returns the kernarg segment for the arguments of the source signature.\n"
      "Hidden fields are zero, unless `grid` and `block` are given.");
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

/// Returns a string or a number that the C API knows of the kernel.
template <auto Get>
static auto ask(const Packer &self) {
  if constexpr (std::is_pointer_v<decltype(Get(self.kernel))>)
    return decode(Get(self.kernel));
  else
    return size_t(Get(self.kernel));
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
  nb::dict runtimeFields;
#define KABI_RUNTIME_FIELD(enumerator, name, ...)                              \
  runtimeFields[#name] = int(KabiRuntime##enumerator);
#include "kabi/Runtime/HiddenFields.def"
  module.attr("runtime_fields") = runtimeFields;

  nb::class_<Packer> type(module, "Packer");
  type.def(nb::init<const Plan &, size_t>())
      .def_prop_ro("name", &ask<kabiKernelGetName>)
      .def_prop_ro("symbol", &ask<kabiKernelGetSymbol>)
      .def_ro("segment_size", &Packer::segmentSize)
      .def_prop_ro("segment_align", &ask<kabiKernelGetSegmentAlign>)
      .def_prop_ro("extra_size", &ask<kabiKernelGetExtraSize>)
      .def_prop_ro("num_params", &ask<kabiKernelGetNumParams>)
      .def("_get_abi", &ask<kabiKernelGetAbi>)
      .def("_get_arguments", describeArguments)
      .def("_needs", [](const Packer &self, int field) {
        return kabiKernelNeedsRuntimeField(self.kernel,
                                           KabiRuntimeField(field));
      });
  auto base = nb::borrow<nb::type_object>(type);
  addPack(base);
  module.def("_add_pack", addPack);
  addMethod<asMethod<split>>(base, "_split", nullptr);
  addMethod<asMethod<packParams>>(
      base, "pack_params",
      "pack_params($self, /, *arguments)\n--\n\n"
      "Returns HIP's `kernelParams`: a ctypes array that owns its targets.");
}
