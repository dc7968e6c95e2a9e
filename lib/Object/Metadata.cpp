//===- Metadata.cpp - Read a code object's MessagePack note ---------------===//
//
// This streams through the note. msgpack::Document would be shorter to use, but
// it builds a tree many times the note's size and has undefined behaviour on a
// map whose key is not a scalar.
//
//===----------------------------------------------------------------------===//

#include "Metadata.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/MsgPackReader.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::object;
using msgpack::Type;

namespace {
/// Keeps the first fault and reads nothing after it, so callers check once.
class NoteReader {
public:
  explicit NoteReader(StringRef note) : reader(note) {}

  const std::string &getFault() const { return fault; }

  void fail(const Twine &message) {
    if (fault.empty())
      fault = message.str();
  }

  void readArray(function_ref<void()> readElement) {
    size_t length = expect(Type::Array, "an array") ? value.Length : 0;
    for (; length && fault.empty(); --length)
      readElement();
  }

  /// `readValue` must consume one value. Each of `requiredKeys` must appear.
  void readMap(ArrayRef<StringLiteral> requiredKeys,
               function_ref<void(StringRef key)> readValue) {
    size_t length = expect(Type::Map, "a map") ? value.Length : 0;
    unsigned seen = 0;
    for (; length && fault.empty(); --length) {
      if (!next())
        return;
      if (value.Kind != Type::String)
        return fail("a map has a key that is not a string");
      lastKey = value.Raw;
      seen |= 1u << (find(requiredKeys, lastKey) - requiredKeys.begin());
      readValue(lastKey);
    }
    for (size_t i = 0; i < requiredKeys.size(); ++i)
      if (!(seen >> i & 1))
        fail("'" + requiredKeys[i] + "' is missing");
  }

  StringRef readString() {
    return expect(Type::String, "a string") ? value.Raw : StringRef();
  }

  bool readBool() {
    if (next() && value.Kind == Type::Boolean)
      return value.Bool;
    return getNumber();
  }

  uint32_t readNumber() { return next() ? getNumber() : 0; }

  /// Skips one value without recursion, however deeply it nests.
  void skip() {
    for (uint64_t pending = 1; pending && next(); --pending) {
      if (value.Kind == Type::Array)
        pending += value.Length;
      else if (value.Kind == Type::Map)
        pending += 2 * uint64_t(value.Length);
    }
  }

private:
  bool next() {
    if (!fault.empty())
      return false;
    Expected<bool> more = reader.read(value);
    if (!more)
      fail(toString(more.takeError()));
    else if (!*more)
      fail("the note ends early");
    return fault.empty();
  }

  bool expect(Type kind, const char *description) {
    if (next() && value.Kind != kind)
      failType(description);
    return fault.empty();
  }

  uint32_t getNumber() {
    if (value.Kind == Type::UInt && isUInt<32>(value.UInt))
      return value.UInt;
    if (value.Kind == Type::Int && isUInt<32>(value.Int))
      return value.Int;
    failType("an unsigned 32-bit number");
    return 0;
  }

  void failType(const char *description) {
    if (lastKey.empty())
      return fail(Twine("expected ") + description);
    fail(Twine("expected ") + description + " after '" + lastKey + "'");
  }

  msgpack::Reader reader;
  msgpack::Object value;
  StringRef lastKey;
  std::string fault;
};
} // namespace

static plan::Extension readExtension(NoteReader &reader) {
  StringRef name = reader.readString();
  if (name != "sign" && name != "zero")
    reader.fail("unknown extension '" + name + "'");
  return name == "sign" ? plan::Extension::Sign : plan::Extension::Zero;
}

static void readArgument(NoteReader &reader, ArgumentEntry &entry) {
  reader.readMap({".offset", ".size", ".value_kind"}, [&](StringRef key) {
    if (key == ".offset")
      entry.offset = reader.readNumber();
    else if (key == ".size")
      entry.size = reader.readNumber();
    else if (key == ".value_kind")
      entry.kind = reader.readString();
    else if (key == ".name")
      entry.name = reader.readString();
    else if (key == ".type_name")
      entry.typeName = reader.readString();
    else if (key == ".address_space")
      entry.addressSpace = reader.readString();
    else if (key == ".original_arg_index")
      entry.originalIndex = reader.readNumber();
    else if (key == ".original_arg_offset")
      entry.originalOffset = reader.readNumber();
    else if (key == ".kabi.extension")
      entry.extension = readExtension(reader);
    else
      reader.skip();
  });
  if (!isUInt<32>(uint64_t(entry.offset) + entry.size))
    reader.fail("an argument ends beyond 4 GiB");
}

static uint32_t *getNumberField(KernelMetadata &kernel, StringRef key) {
  return StringSwitch<uint32_t *>(key)
      .Case(".kernarg_segment_size", &kernel.segmentSize)
      .Case(".kernarg_segment_align", &kernel.segmentAlign)
      .Case(".sgpr_count", &kernel.sgprs)
      .Case(".vgpr_count", &kernel.vgprs)
      .Case(".agpr_count", &kernel.agprs)
      .Case(".sgpr_spill_count", &kernel.sgprSpills)
      .Case(".vgpr_spill_count", &kernel.vgprSpills)
      .Case(".private_segment_fixed_size", &kernel.scratchBytes)
      .Case(".group_segment_fixed_size", &kernel.ldsBytes)
      .Case(".wavefront_size", &kernel.waveSize)
      .Case(".max_flat_workgroup_size", &kernel.maxWorkgroupSize)
      .Default(nullptr);
}

static void readKernel(NoteReader &reader, KernelMetadata &kernel) {
  reader.readMap({".name", ".symbol", ".kernarg_segment_size"},
                 [&](StringRef key) {
                   if (uint32_t *field = getNumberField(kernel, key))
                     *field = reader.readNumber();
                   else if (key == ".name")
                     kernel.name = reader.readString();
                   else if (key == ".symbol")
                     kernel.descriptorSymbol = reader.readString();
                   else if (key == ".uses_dynamic_stack")
                     kernel.usesDynamicStack = reader.readBool();
                   else if (key == ".uniform_work_group_size")
                     kernel.needsWholeGroups = reader.readBool();
                   else if (key == ".args")
                     reader.readArray([&] {
                       readArgument(reader, kernel.args.emplace_back());
                     });
                   else
                     reader.skip();
                 });
}

Error kabi::object::readMetadata(StringRef note, CodeObject &object) {
  NoteReader reader(note);
  std::string place;
  reader.readMap({"amdhsa.kernels"}, [&](StringRef key) {
    if (key == "amdhsa.target")
      object.target = reader.readString();
    else if (key == "amdhsa.kernels")
      reader.readArray([&] {
        readKernel(reader, object.kernels.emplace_back());
        if (!reader.getFault().empty())
          place = " of kernel " + std::to_string(object.kernels.size() - 1);
      });
    else
      reader.skip();
  });
  if (reader.getFault().empty())
    return Error::success();
  return createStringError("corrupt metadata" + Twine(place) + ": " +
                           reader.getFault());
}
