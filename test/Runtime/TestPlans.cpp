//===- TestPlans.cpp - Plans and code objects made for tests --------------===//

#include "TestPlans.h"

#include <algorithm>
#include <cstring>
#include <elf.h>

using namespace kabi;
using namespace kabi::plan;

Kernel test::makeScaleKernel() {
  Kernel kernel;
  kernel.name = "scale";
  kernel.symbol = "scale.packed";
  kernel.abi = Abi::Pack;
  kernel.segmentSize = 28;
  kernel.segmentAlign = 8;
  kernel.preloadDwords = 7;
  kernel.arguments = {
      {"n", "i32", ValueKind::Integer, 4, 4, 32, {}},
      {"dead", "i8", ValueKind::Integer, 1, 1, 8, {}},
      {"shape",
       "!llvm.struct<(i32, f32, i64)>",
       ValueKind::Bytes,
       16,
       8,
       128,
       {}},
      {"data", "!llvm.ptr<1>", ValueKind::Pointer, 8, 8, 64, {}},
      {"step", "i8", ValueKind::Integer, 1, 1, 8, {}}};
  kernel.slots = {{8, 4, 0, 0},
                  {12, 4, 2, 4},
                  {0, 8, 3, 0},
                  {16, 4, 4, 0, Extension::Sign}};
  kernel.hiddenSlots = {{24, HiddenField::GroupSizeX},
                        {20, HiddenField::BlockCountX}};
  return kernel;
}

static Argument makeRandomArgument(std::mt19937 &random, bool isPlain) {
  struct Shape {
    ValueKind kind;
    uint32_t size, bits;
  };
  uint32_t structSize = random() % (random() % 4 ? 40 : 500);
  const Shape shapes[] = {
      {ValueKind::Pointer, 8, 64},
      {ValueKind::Integer, 4, 32},
      {ValueKind::Integer, 8, 64},
      {ValueKind::Float, 4, 32},
      {ValueKind::Float, 8, 64},
      {ValueKind::Float, 2, 16},
      {ValueKind::BFloat16, 2, 16},
      {ValueKind::Pointer, 4, 32},
      {ValueKind::Integer, 1, 1},
      {ValueKind::Integer, 1, 7},
      {ValueKind::Integer, 1, 8},
      {ValueKind::Integer, 2, 9},
      {ValueKind::Integer, 2, 16},
      {ValueKind::Integer, 4, 24},
      {ValueKind::Integer, 8, 33},
      {ValueKind::Integer, 16, 65},
      {ValueKind::Bytes, 16, 96},
      {ValueKind::Bytes, 0, 0},
      {ValueKind::Bytes, structSize, 8 * structSize},
      {ValueKind::Bytes, structSize + 1, 8 * structSize + 8}};
  Shape shape = shapes[random() % (isPlain ? 5 : std::size(shapes))];
  return {"", "type", shape.kind, shape.size, 1, shape.bits, {}};
}

/// Adds slots for an argument, without offsets.
static void addRandomSlots(std::mt19937 &random, const Argument &argument,
                           uint32_t index, std::vector<Slot> &slots) {
  if (argument.kind == ValueKind::Integer && argument.bits <= 16 &&
      random() % 2)
    slots.push_back(
        {0, 4, index, 0, random() % 2 ? Extension::Sign : Extension::Zero});
  if (random() % 2) {
    slots.push_back({0, argument.size, index, 0});
    return;
  }
  uint32_t from = 0;
  for (unsigned pieces = random() % 4; pieces != 0; --pieces) {
    if (random() % 2)
      from = random() % (argument.size + 1);
    uint32_t size = random() % (argument.size - from + 1);
    slots.push_back({0, size, index, from});
    from += size;
  }
}

Kernel test::makeRandomKernel(std::mt19937 &random, std::string name) {
  Kernel kernel;
  kernel.symbol = name + ".packed";
  kernel.name = std::move(name);
  kernel.abi = static_cast<Abi>(random() % 3);
  // The packer has special routines for whole dwords and qwords.
  bool isPlain = random() % 2;
  for (uint32_t i = 0, count = random() % (random() % 4 ? 12 : 40); i < count;
       ++i) {
    kernel.arguments.push_back(makeRandomArgument(random, isPlain));
    if (isPlain)
      kernel.slots.push_back({0, kernel.arguments[i].size, i, 0});
    else
      addRandomSlots(random, kernel.arguments[i], i, kernel.slots);
  }

  bool hasGaps = random() % 2;
  auto allocate = [&](uint32_t size) {
    if (hasGaps && random() % 4 == 0)
      kernel.segmentSize += random() % (random() % 8 ? 8 : 300);
    return std::exchange(kernel.segmentSize, kernel.segmentSize + size);
  };
  auto addHiddenSlots = [&] {
    while (hasGaps && random() % 8 == 0) {
      HiddenField field =
          allHiddenFields[random() % std::size(allHiddenFields)];
      kernel.hiddenSlots.push_back({allocate(getSize(field)), field});
    }
  };
  if (random() % 2)
    std::shuffle(kernel.slots.begin(), kernel.slots.end(), random);
  for (Slot &slot : kernel.slots) {
    slot.offset = allocate(slot.size);
    addHiddenSlots();
  }
  allocate(0);
  std::shuffle(kernel.slots.begin(), kernel.slots.end(), random);
  return kernel;
}

std::vector<std::vector<char>> test::makeRandomValues(std::mt19937 &random,
                                                      const Kernel &kernel) {
  std::vector<std::vector<char>> values;
  for (const Argument &argument : kernel.arguments)
    for (char &byte : values.emplace_back((argument.bits + 7) / 8))
      byte = static_cast<char>(random());
  return values;
}

std::vector<char>
test::packSlowly(const Kernel &kernel,
                 const std::vector<std::vector<char>> &values) {
  std::vector<char> segment(kernel.segmentSize);
  for (const Slot &slot : kernel.slots) {
    uint32_t bits = kernel.arguments[slot.argument].bits;
    for (uint32_t bit = 0; bit < 8 * slot.size; ++bit) {
      uint32_t from = 8 * slot.argumentOffset + bit;
      if (slot.extension == Extension::Sign)
        from = std::min(from, bits - 1);
      if (from < bits && (values[slot.argument][from / 8] >> from % 8 & 1))
        segment[slot.offset + bit / 8] |= static_cast<char>(1 << bit % 8);
    }
  }
  return segment;
}

std::string test::reseal(std::string stored) {
  if (stored.size() < 8)
    return stored;
  uint32_t checksum = 0x811c9dc5;
  for (size_t i = 8; i < stored.size(); ++i)
    checksum = (checksum ^ uint8_t(stored[i])) * 0x01000193;
  std::memcpy(&stored[4], &checksum, 4);
  return stored;
}

template <typename T>
static std::string getBytes(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof(T)};
}

static std::string makeNote(std::string_view owner, uint32_t type,
                            std::string_view descriptor) {
  std::string note = getBytes(Elf64_Nhdr{uint32_t(owner.size() + 1),
                                         uint32_t(descriptor.size()), type});
  note.append(owner).append(4 - owner.size() % 4, '\0');
  return note.append(descriptor).append(-descriptor.size() % 4, '\0');
}

std::string test::makeCodeObject(std::string_view stored,
                                 std::string_view owner,
                                 std::string_view metadata) {
  std::string notes =
      makeNote("AMDGPU", 32, metadata) + makeNote(owner, noteType, stored);
  Elf64_Phdr segment{};
  segment.p_type = PT_NOTE;
  segment.p_offset = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr);
  segment.p_filesz = notes.size();
  segment.p_align = 4;
  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, ELFMAG "\2\1\1", 7);
  header.e_type = ET_DYN;
  header.e_machine = EM_AMDGPU;
  header.e_phoff = sizeof(Elf64_Ehdr);
  header.e_phentsize = sizeof(Elf64_Phdr);
  header.e_phnum = 1;
  header.e_shoff = segment.p_offset + notes.size();
  header.e_shnum = 1;
  return getBytes(header) + getBytes(segment) + notes + getBytes(Elf64_Shdr{});
}
