//===- Encoding.cpp - The stored form of a launch plan --------------------===//
//
// docs/launch-plan.md specifies the format. Each record is described once, by
// a `map` function that both the writer and the reader run.
//
//===----------------------------------------------------------------------===//

#include "LittleEndian.h"
#include "kabi/Runtime/Plan.h"

#include <algorithm>

using namespace kabi;
using namespace kabi::plan;

/// The version and the checksum, 4 bytes each.
static constexpr size_t headerSize = 8;

/// FNV-1a. A damaged offset may well obey every rule and still be wrong.
static uint32_t computeChecksum(std::string_view body) {
  uint32_t hash = 2166136261;
  for (unsigned char byte : body)
    hash = (hash ^ byte) * 16777619;
  return hash;
}

//===----------------------------------------------------------------------===//
// Records
//===----------------------------------------------------------------------===//

template <typename IO>
static void map(IO &io, typename IO::template Ref<MetadataKey> key) {
  io.string(key.name);
  io.string(key.value);
}

template <typename IO>
static void map(IO &io, typename IO::template Ref<Argument> argument) {
  io.string(argument.name);
  io.string(argument.type);
  io.choice(argument.kind, ValueKind::Bytes);
  io.number(argument.size);
  io.number(argument.align);
  io.number(argument.bits);
  io.optionalNumber(argument.memrefRank);
  if (io.form == Form::Full)
    io.list(argument.keys);
}

template <typename IO>
static void map(IO &io, typename IO::template Ref<Slot> slot) {
  io.number(slot.offset);
  io.number(slot.size);
  io.number(slot.argument);
  io.number(slot.argumentOffset);
  io.choice(slot.extension, Extension::Sign);
}

template <typename IO>
static void map(IO &io, typename IO::template Ref<HiddenSlot> slot) {
  io.number(slot.offset);
  io.choice(slot.field, std::end(allHiddenFields)[-1]);
}

template <typename IO>
static void map(IO &io, typename IO::template Ref<Step> step) {
  io.choice(step.opcode, Opcode(std::size(opcodes) - 1));
  io.number(step.bits);
  for (unsigned i = 0; i < step.getInfo().numOperands; ++i)
    io.number(step.operands[i]);
}

template <typename IO>
static void map(IO &io, typename IO::template Ref<ComputedSlot> slot) {
  io.number(slot.offset);
  io.number(slot.size);
  io.number(slot.step);
}

template <typename IO>
static void map(IO &io, typename IO::template Ref<Kernel> kernel) {
  io.string(kernel.name);
  io.stringAfter(kernel.symbol, kernel.name);
  io.choice(kernel.abi, io.version < 2 ? Abi::Pack : Abi::Precompute);
  io.number(kernel.segmentSize);
  io.number(kernel.segmentAlign);
  io.number(kernel.preloadDwords);
  io.list(kernel.arguments);
  io.list(kernel.slots);
  io.list(kernel.hiddenSlots);
  if (kernel.abi == Abi::Precompute) {
    io.list(kernel.steps);
    io.list(kernel.computedSlots);
  }
  if (io.form == Form::Full) {
    io.string(kernel.layoutSymbol);
    io.optionalNumber(kernel.block);
  }
}

template <typename IO>
static void map(IO &io, typename IO::template Ref<Plan> plan) {
  io.list(plan.kernels);
  if (io.form == Form::Full)
    io.string(plan.chip);
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

namespace {
struct Writer {
  template <typename T>
  using Ref = const T &;

  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7)
      bytes.push_back(static_cast<char>(value | 0x80));
    bytes.push_back(static_cast<char>(value));
  }

  void optionalNumber(std::optional<uint32_t> value) {
    number(value ? uint64_t(*value) + 1 : 0);
  }

  template <typename Enum>
  void choice(Enum value, Enum last) {
    number(static_cast<uint64_t>(value));
  }

  void string(std::string_view text) {
    number(text.size());
    bytes += text;
  }

  /// Mangled names are long, and a symbol starts with its kernel's name.
  void stringAfter(std::string_view text, std::string_view base) {
    size_t shared =
        std::mismatch(text.begin(), text.end(), base.begin(), base.end())
            .first -
        text.begin();
    number(shared);
    string(text.substr(shared));
  }

  template <typename T>
  void list(const std::vector<T> &items) {
    number(items.size());
    for (const T &item : items)
      map(*this, item);
  }

  Form form;
  uint32_t version;
  std::string bytes;
};
} // namespace

uint32_t plan::getVersion(const Plan &plan) {
  return std::any_of(
             plan.kernels.begin(), plan.kernels.end(),
             [](const Kernel &each) { return each.abi == Abi::Precompute; })
             ? 2
             : 1;
}

std::string plan::encode(const Plan &plan, Form form) {
  Writer writer{form, getVersion(plan), std::string(headerSize, '\0')};
  map(writer, plan);
  std::string stored = std::move(writer.bytes);
  store(&stored[0], writer.version);
  store(&stored[4],
        computeChecksum(std::string_view(stored).substr(headerSize)));
  return stored;
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static Error corrupt(const std::string &reason) {
  return {Error::Malformed, "corrupt launch plan: " + reason};
}

namespace {
/// Keeps the first error. After it, every number reads as 0 and every list
/// ends.
class Reader {
public:
  template <typename T>
  using Ref = T &;

  Reader(std::string_view stored, Form form, uint32_t version)
      : form(form), version(version), stored(stored) {}

  void number(uint32_t &value) { value = readNumber(); }

  void optionalNumber(std::optional<uint32_t> &value) {
    if (uint32_t successor = readNumber())
      value = successor - 1;
  }

  template <typename Enum>
  void choice(Enum &value, Enum last) {
    value = static_cast<Enum>(readNumber(static_cast<uint32_t>(last)));
  }

  void string(std::string &text) { text = readString(); }

  void stringAfter(std::string &text, std::string_view base) {
    text = base.substr(0, readNumber(base.size()));
    text += readString();
  }

  /// Grows as items are read, so a false count allocates nothing.
  template <typename T>
  void list(std::vector<T> &items) {
    for (uint32_t count = readNumber(); count != 0 && !error; --count)
      map(*this, items.emplace_back());
  }

  std::optional<Error> finish() {
    if (position != stored.size())
      fail("data follows the last kernel");
    return error;
  }

  const Form form;
  const uint32_t version;

private:
  uint32_t readNumber(size_t limit = UINT32_MAX) {
    uint64_t value = 0;
    for (unsigned shift = 0; !error; shift += 7) {
      if (position == stored.size())
        return fail("the data ends early");
      unsigned char byte = stored[position];
      value |= uint64_t(byte & 0x7f) << shift;
      if (value > limit)
        return fail("a number is above its limit of " + std::to_string(limit));
      if ((byte == 0 && shift != 0) || (byte >= 0x80 && shift == 28))
        return fail("a number is not in its shortest form");
      ++position;
      if (byte < 0x80)
        return value;
    }
    return 0;
  }

  std::string_view readString() {
    size_t size = readNumber();
    if (size > stored.size() - position)
      size = fail("a string runs past the end");
    position += size;
    return stored.substr(position - size, size);
  }

  uint32_t fail(const std::string &reason) {
    if (!error)
      error = corrupt("byte " + std::to_string(position) + ": " + reason);
    return 0;
  }

  std::string_view stored;
  size_t position = headerSize;
  std::optional<Error> error;
};
} // namespace

Result<Plan> plan::decode(std::string_view stored, Form form) {
  if (stored.size() < headerSize)
    return corrupt("it is shorter than its header");
  auto version = load<uint32_t>(&stored[0]);
  if (version == 0)
    return corrupt("there is no version 0");
  if (version > currentVersion)
    return Error{Error::NewerVersion, "launch plan version " +
                                          std::to_string(version) +
                                          " is newer than version " +
                                          std::to_string(currentVersion) +
                                          ", the latest that this kabi reads"};
  if (load<uint32_t>(&stored[4]) != computeChecksum(stored.substr(headerSize)))
    return corrupt("the checksum does not match");

  Plan plan;
  Reader reader(stored, form, version);
  map(reader, plan);
  if (std::optional<Error> error = reader.finish())
    return *error;
  if (version != getVersion(plan))
    return corrupt("version 1 could express it");
  if (std::optional<Error> error = verify(plan))
    return *error;
  return plan;
}
