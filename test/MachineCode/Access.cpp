//===- Access.cpp - Run loads and stores ----------------------------------===//

#include "Access.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;

namespace {
/// What the mnemonic says.
struct Access {
  /// "s", "global", "flat", "scratch", "buffer" or "ds".
  StringRef space;
  bool isLoad = false;
  bool isSigned = false;
  /// Two elements, at offsets that count in elements.
  bool isPair = false;
  /// How many elements such an offset steps over.
  unsigned stride = 1;
  /// For an access to half a register, the bit at which that starts.
  std::optional<unsigned> half;
  unsigned size = 0;
};
} // namespace

static std::optional<Access> parseAccess(StringRef mnemonic) {
  Access access;
  StringRef rest;
  std::tie(access.space, rest) = mnemonic.split('_');
  access.isLoad = rest.consume_front("load") || rest.consume_front("read");
  bool isStore = rest.consume_front("store") || rest.consume_front("write");
  if (!is_contained({"s", "global", "flat", "scratch", "buffer", "ds"},
                    access.space) ||
      !(access.isLoad || (isStore && access.space != "s")))
    return std::nullopt;
  access.isPair = rest.consume_front("2") || rest.consume_front("_2addr");
  if (rest.consume_front("st64"))
    access.stride = 64;
  // One spelling is `ubyte_d16_hi`, and the other `d16_hi_u8`.
  if (rest.consume_back("_d16_hi") || rest.consume_front("_d16_hi"))
    access.half = 16;
  else if (rest.consume_back("_d16") || rest.consume_front("_d16"))
    access.half = 0;
  rest.consume_front("_");
  access.isSigned = is_contained({"sbyte", "sshort", "i8", "i16"}, rest);
  unsigned count = StringSwitch<unsigned>(rest)
                       .Cases({"byte", "ubyte", "sbyte"}, 1)
                       .Cases({"short", "ushort", "sshort"}, 2)
                       .Case("dword", 4)
                       .Default(0);
  if (count)
    access.size = count;
  else if (rest.consume_front("dwordx") && !rest.getAsInteger(10, count))
    access.size = 4 * count;
  else if (!rest.ltrim("bui").getAsInteger(10, count))
    access.size = count / 8;
  else
    return std::nullopt;
  return access;
}

static uint64_t getAddress(const Instruction &inst, const Access &access,
                           unsigned dataIndex, Wave &wave) {
  auto read = [&](const Operand &operand) {
    return wave.getDefined(wave.read(operand, 64), "an address");
  };
  uint64_t address = inst.getNumber("offset");
  if (access.space == "ds")
    return sharedAperture +
           uint32_t(address + read(inst.operands[1 - dataIndex]));

  bool isBuffer = access.space == "buffer", isScalar = access.space == "s";
  for (auto [index, operand] : enumerate(inst.operands)) {
    // Scratch starts at 0 here, whatever a buffer's descriptor says.
    if (index == dataIndex || (isBuffer && index == 2))
      continue;
    uint64_t term = read(operand);
    bool isIndex = operand.count == 1 && (isScalar || operand.first >= Vgpr);
    if (isIndex && !isScalar && wave.hasSignedOffsets)
      term = SignExtend64<32>(term);
    if (isIndex && inst.getModifier("scale_offset"))
      term *= access.size;
    // The stack pointer counts the bytes of a whole wave.
    address += isBuffer && index == 3 ? term / wave.waveSize : term;
  }
  if (isBuffer || access.space == "scratch")
    return privateAperture + uint32_t(address);
  // The scalar unit ignores the low bits instead of reading across dwords.
  return isScalar ? alignDown(address, std::min(access.size, 4u)) : address;
}

/// Lets an atomic operation succeed at once, and leave memory as it was.
static bool estimateAtomic(const Instruction &inst, Wave &wave) {
  auto [space, operation] = inst.mnemonic.split("_atomic_");
  if (operation.empty())
    return false;
  if (!wave.isActive())
    return true;
  bool returns = inst.getModifier("sc0") || inst.getModifier("glc");
  Instruction store{inst.mnemonic,
                    {inst.operands.begin() + returns, inst.operands.end()},
                    inst.modifiers};
  Access access;
  access.space = space;
  access.size = operation.ends_with("x2") || operation.ends_with("64") ? 8 : 4;
  uint64_t address = getAddress(store, access, 1, wave);
  Value old = wave.load(address, access.size);
  wave.store(address, old, /*isScratch=*/false);
  if (returns)
    wave.write(inst.operands[0], old);
  return true;
}

bool machine_code::runAccess(const Instruction &inst, Wave &wave) {
  std::optional<Access> access = parseAccess(inst.mnemonic);
  if (!access)
    return wave.isLenient && estimateAtomic(inst, wave);
  wave.checkModifiers(inst, {"offset", "offset0", "offset1", "scale_offset",
                             "offen", "glc", "slc", "dlc", "sc0", "sc1", "nt",
                             "nv", "scope", "th"});
  if (access->space != "s" && !wave.isActive())
    return true;

  unsigned dataIndex = access->isLoad || access->space == "buffer" ? 0 : 1;
  uint64_t base = getAddress(inst, *access, dataIndex, wave);
  bool isScratch = access->space != "s" && access->space != "global" &&
                   is_contained({privateAperture, sharedAperture},
                                int64_t(base >> 32 << 32));
  for (unsigned element = 0; element <= access->isPair; ++element) {
    uint64_t address =
        base + access->size * access->stride *
                   inst.getNumber(element ? "offset1" : "offset0");
    Operand data = inst.operands[access->isLoad ? 0 : dataIndex + element];
    if (access->half) {
      data.shift = *access->half;
      data.width = 16;
    }
    if (!access->isLoad) {
      wave.store(address, wave.read(data, 8 * access->size), isScratch);
      continue;
    }
    if (access->isPair) {
      data.count /= 2;
      data.first += element * data.count;
    }
    Value value = wave.load(address, access->size, isScratch);
    if (access->isSigned)
      value.bits = value.bits.sext(32);
    wave.write(data, value);
  }
  return true;
}
