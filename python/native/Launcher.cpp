//===- Launcher.cpp - Launching a Triton kernel by its plan ---------------===//
//
// Values are converted as Triton's own launcher converts them, the runtime
// library packs them, and HIP gets one pointer for each entry.
//
//===----------------------------------------------------------------------===//

#include "Native.h"
#include "kabi-c/Runtime.h"

#include <alloca.h>
#include <memory>
#include <nanobind/stl/vector.h>
#include <string>

using namespace kabi::python;

namespace {
/// The functions of the HIP library that Triton has loaded.
struct Hip {
  explicit Hip(const nb::callable &find) {
    auto set = [&](auto &function, const char *name) {
      auto address = nb::cast<uintptr_t>(find(name));
      std::memcpy(static_cast<void *>(&function), &address, sizeof(address));
    };
    set(launch, "hipModuleLaunchKernel");
    set(launchCooperative, "hipModuleLaunchCooperativeKernel");
    set(getPointerAttribute, "hipPointerGetAttribute");
    set(getErrorString, "hipGetErrorString");
    set(clearError, "hipGetLastError");
  }

  static constexpr int invalidValue = 1, devicePointer = 3;
  template <typename... Extra>
  using Launch = int(uint64_t function, unsigned gridX, unsigned gridY,
                     unsigned gridZ, unsigned blockX, unsigned blockY,
                     unsigned blockZ, unsigned lds, uint64_t stream,
                     void **params, Extra...);
  Launch<void **> *launch;
  Launch<> *launchCooperative;
  int (*getPointerAttribute)(uint64_t *data, int attribute, uint64_t pointer);
  const char *(*getErrorString)(int error);
  int (*clearError)();
};

class Launcher {
public:
  Launcher(const nb::bytes &object, const nb::callable &find,
           std::vector<size_t> read, uint16_t block, uint32_t lds,
           bool isCooperative);

  /// Takes the grid, the stream, the function, and then the arguments.
  void launch(PyObject *const *values, size_t count) const;

private:
  uint64_t convertPointer(PyObject *value, size_t index) const;
  uint64_t convert(PyObject *value, size_t index) const;

  Hip hip;
  std::unique_ptr<KabiPlan, void (*)(KabiPlan *)> plan{nullptr, kabiPlanClose};
  const KabiKernel *kernel;
  std::vector<KabiArgument> arguments;
  /// The arguments that are looked at. The others count as zero.
  std::vector<size_t> read;
  /// HIP fills these in, so zeros do here.
  std::vector<KabiRuntimeValue> runtimeValues;
  uint16_t block;
  uint32_t lds;
  bool isCooperative;
};
} // namespace

Launcher::Launcher(const nb::bytes &object, const nb::callable &find,
                   std::vector<size_t> read, uint16_t block, uint32_t lds,
                   bool isCooperative)
    : hip(find), read(std::move(read)), block(block), lds(lds),
      isCooperative(isCooperative) {
  // Triton's kernels, and so their launchers, outlive the interpreter.
  nb::set_leak_warnings(false);
  KabiPlan *opened;
  char message[512];
  if (kabiPlanOpen(object.data(), object.size(), &opened, message,
                   sizeof(message)))
    throw nb::value_error(message);
  plan.reset(opened);
  kernel = kabiPlanGetKernel(opened, 0);
  while (const auto *argument = kabiKernelGetArgument(kernel, arguments.size()))
    if (arguments.emplace_back(*argument).kind == KabiValueBytes)
      throw nb::value_error("a Triton kernel takes only scalars and pointers");
  for (size_t index : this->read)
    if (index >= arguments.size())
      throw nb::index_error();
#define KABI_RUNTIME_FIELD(enumerator, ...)                                    \
  if (kabiKernelNeedsRuntimeField(kernel, KabiRuntime##enumerator))            \
    runtimeValues.push_back({KabiRuntime##enumerator, 0});
#include "kabi/Runtime/HiddenFields.def"
}

/// CPython's conversions give -1 for an error.
template <typename T>
static T checked(T value) {
  if (value == T(-1) && PyErr_Occurred())
    throw nb::python_error();
  return value;
}

static uint64_t toInteger(PyObject *value) {
  return checked(PyLong_AsUnsignedLongLongMask(value));
}

uint64_t Launcher::convertPointer(PyObject *value, size_t index) const {
  static PyObject *const dataPtr = PyUnicode_InternFromString("data_ptr");
  if (value == Py_None)
    return 0;
  if (PyLong_Check(value))
    return toInteger(value);
  nb::object data = nb::steal(PyObject_CallMethodNoArgs(value, dataPtr));
  if (!data) {
    nb::python_error cause;
    nb::raise_from(cause, PyExc_TypeError,
                   "argument %zu must be an address or have data_ptr()", index);
  }
  // Pinned memory may have another address on the device.
  uint64_t address = toInteger(data.ptr());
  if (address && hip.getPointerAttribute(&address, Hip::devicePointer,
                                         address) == Hip::invalidValue) {
    hip.clearError();
    throw nb::value_error(("argument " + std::to_string(index) +
                           " cannot be accessed from Triton (cpu tensor?)")
                              .c_str());
  }
  return address;
}

template <typename Float>
static uint64_t getBits(Float value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(value));
  return bits;
}

uint64_t Launcher::convert(PyObject *value, size_t index) const {
  const KabiArgument &argument = arguments[index];
  if (argument.kind == KabiValuePointer)
    return convertPointer(value, index);
  if (argument.kind == KabiValueInteger)
    return toInteger(value);
  double number = checked(PyFloat_AsDouble(value));
  // Triton truncates this one.
  if (argument.kind == KabiValueBFloat16)
    return getBits(float(number)) >> 16;
  return argument.size == 2   ? getBits(_Float16(number))
         : argument.size == 4 ? getBits(float(number))
                              : getBits(number);
}

void Launcher::launch(PyObject *const *values, size_t count) const {
  constexpr size_t numLeading = 5;
  if (count != numLeading + arguments.size())
    throw nb::type_error(kabiStatusGetMessage(KabiErrorArgumentCount));
  auto x = unsigned(toInteger(values[0])), y = unsigned(toInteger(values[1])),
       z = unsigned(toInteger(values[2]));
  uint64_t stream = toInteger(values[3]), function = toInteger(values[4]);

  // A plan limits all of these sizes.
  size_t size = kabiKernelGetSegmentSize(kernel),
         numParams = kabiKernelGetNumParams(kernel);
  void *segment = alloca(size + 1);
  auto **params = static_cast<void **>(alloca(8 * (numParams + 1)));
  auto **pointers = static_cast<const void **>(alloca(8 * count));
  auto *cells = static_cast<uint64_t *>(alloca(8 * count));
  for (size_t i = 0; i < arguments.size(); ++i)
    pointers[i] = &(cells[i] = 0);
  for (size_t i : read)
    cells[i] = convert(values[numLeading + i], i);
  if (!x || !y || !z)
    return;
  kabiKernelPackParams(kernel, pointers, arguments.size(), segment, size,
                       params, numParams);
  // HIP refuses a larger grid.
  if (x <= UINT32_MAX / block) {
    KabiDispatch dispatch = {
        {x * block, y, z},    {block, 1, 1},       3, {}, lds,
        runtimeValues.data(), runtimeValues.size()};
    kabiKernelFillHiddenFields(kernel, &dispatch, segment, size);
  }
  if (int error = isCooperative
                      ? hip.launchCooperative(function, x, y, z, block, 1, 1,
                                              lds, stream, params)
                      : hip.launch(function, x, y, z, block, 1, 1, lds, stream,
                                   params, nullptr))
    nb::raise("HIP cannot launch '%s': %s", kabiKernelGetName(kernel),
              hip.getErrorString(error));
}

void kabi::python::bindLauncher(nb::module_ &module) {
  nb::class_<Launcher>(module, "Launcher")
      .def(nb::init<const nb::bytes &, const nb::callable &,
                    std::vector<size_t>, uint16_t, uint32_t, bool>())
      .def("launch", [](const Launcher &self, const nb::tuple &values) {
        PyObject *tuple = values.ptr();
        self.launch(PySequence_Fast_ITEMS(tuple), values.size());
      });
}
