//===- Wave.cpp - The state of a wave with one active lane ----------------===//

#include "Wave.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace kabi;
using namespace kabi::machine_code;
using object::UserSgpr;

/// Just below a multiple of 4 GiB, so that a dropped carry shows.
static constexpr uint64_t segmentAddress = 0x7e00'ffff'ff00;
static constexpr uint64_t packetAddress = 0x7d00'0000'1000;

Wave::Wave(const disassembly::Disassembler &chip, const object::Kernel &kernel,
           const Launch &launch, bool isLenient)
    : waveSize(kernel.waveSize), isLenient(isLenient),
      hasSignedOffsets(chip.hasFeature("gfx1250-insts")), launch(launch),
      segment(launch.kernarg.take_front(kernel.descriptor.kernargSize)) {
  if (launch.kernarg.size() != kernel.segmentSize)
    fail("the segment has " + Twine(kernel.segmentSize) + " bytes, but " +
         Twine(launch.kernarg.size()) + " were given");

  auto setPacket = [&](unsigned offset, unsigned size, uint64_t value) {
    for (unsigned i = 0; i < size; ++i)
      packet[packetAddress + offset + i] = value >> 8 * i;
  };
  setPacket(2, 2, launch.gridDims);
  for (unsigned dim = 0; dim < 3; ++dim) {
    setPacket(4 + 2 * dim, 2, launch.groupSize[dim]);
    setPacket(12 + 4 * dim, 4, launch.gridSize[dim]);
  }
  setPacket(10, 2, 0);
  setPacket(40, 8, segmentAddress);

  set(Exec, constant(64, 1));
  setUpUserSgprs(kernel, launch.entry);
  setUpIds(chip, kernel.descriptor);
}

void Wave::setUpUserSgprs(const object::Kernel &kernel, Entry entry) {
  const object::KernelDescriptor &descriptor = kernel.descriptor;
  unsigned needed = 0;
  for (unsigned kind = 0; kind <= unsigned(UserSgpr::Preload); ++kind)
    needed += descriptor.getSgprCount(UserSgpr(kind));
  if (needed > descriptor.userSgprCount)
    fail("the descriptor enables " + Twine(needed) +
         " user SGPRs, but its count is " + Twine(descriptor.userSgprCount));

  if (auto first = descriptor.getFirstSgpr(UserSgpr::DispatchPointer))
    set(*first, constant(64, packetAddress));
  if (auto first = descriptor.getFirstSgpr(UserSgpr::KernargPointer))
    set(*first, constant(64, segmentAddress));
  if (entry == Entry::Start && kernel.prologueSize)
    return;
  for (unsigned i = 0; i < descriptor.preloadLength; ++i)
    registers[{*descriptor.getFirstSgpr(UserSgpr::Preload) + i, 0}] =
        load(segmentAddress + 4 * uint64_t(descriptor.preloadOffset + i), 4);
}

void Wave::setUpIds(const disassembly::Disassembler &chip,
                    const object::KernelDescriptor &descriptor) {
  const Launch::Dims &group = launch.groupId, &item = launch.workItemId;
  if (chip.hasFeature("architected-sgprs")) {
    set(Ttmp + 9, constant(32, group[0]));
    bool hasZ = descriptor.rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z;
    set(Ttmp + 7, constant(32, group[1] | (hasZ ? group[2] << 16 : 0)));
  } else {
    unsigned next = descriptor.userSgprCount;
    for (unsigned dim = 0; dim < 3; ++dim)
      if (descriptor.rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X
                                 << dim)
        set(next++, constant(32, group[dim]));
  }

  unsigned last = AMDHSA_BITS_GET(descriptor.rsrc2,
                                  COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
  bool isPacked = chip.hasFeature("packed-tid");
  uint32_t packed = 0;
  for (unsigned dim = 0; dim <= last && dim < 3; ++dim) {
    packed |= item[dim] << 10 * dim;
    set(isPacked ? Vgpr : Vgpr + dim,
        constant(32, isPacked ? packed : item[dim]));
  }
}

void Wave::fail(const Twine &message) {
  if (fault.empty())
    fault = message.str();
}

void Wave::checkModifiers(const Instruction &inst,
                          ArrayRef<StringLiteral> known) {
  for (auto [name, value] : inst.modifiers)
    if (!is_contained(known, name))
      fail("unknown modifier '" + name + "'");
}

uint64_t Wave::getDefined(const Value &value, const char *use) {
  if (!value.bits.isConstant())
    fail(Twine(use) + " depends on " + value.cause);
  return value.bits.One.getZExtValue();
}

void Wave::set(unsigned first, const Bits &bits) {
  for (unsigned at = 0; at < bits.getBitWidth(); at += 32)
    registers[{first + at / 32, 0}] = {bits.extractBits(32, at), ""};
}

/// Puts `part` at bit `at` of `whole`.
static void insert(Value &whole, const Value &part, unsigned at) {
  whole.bits.insertBits(part.bits, at);
  if (whole.cause.empty() && !part.bits.isConstant())
    whole.cause = part.cause;
}

static Value getUnset(const Operand &operand) {
  return {Bits(32), (operand.text + ", which is unset").str()};
}

Value Wave::read(const Operand &operand, unsigned width) {
  Value value{constant(64, operand.integer), ""};
  if (operand.kind == Operand::Unknown) {
    fail("unknown operand '" + operand.text + "'");
  } else if (operand.kind == Operand::Float) {
    value.bits = encodeFloat(operand.real, width).zext(64);
  } else if (operand.kind == Operand::Registers) {
    value.bits = Bits(32 * operand.count);
    for (unsigned i = 0; i < operand.count; ++i) {
      auto found = registers.find({operand.first + i, 0});
      insert(value,
             found == registers.end() ? getUnset(operand) : found->second,
             32 * i);
    }
  }
  if (operand.width)
    value.bits = value.bits.extractBits(operand.width, operand.shift);
  value.bits = operand.isSigned ? value.bits.sextOrTrunc(width)
                                : value.bits.zextOrTrunc(width);
  if (operand.isAbsolute)
    value.bits.insertBits(constant(1, 0), width - 1);
  if (operand.isNegated)
    value.bits ^= constant(width, uint64_t(1) << (width - 1));
  return value;
}

void Wave::write(const Operand &operand, const Value &value) {
  if (operand.kind == Operand::None)
    return;
  if (operand.kind != Operand::Registers)
    return fail("unknown operand '" + operand.text + "'");
  if (operand.width) {
    Value &whole = registers.try_emplace({operand.first, 0}, getUnset(operand))
                       .first->second;
    if (!value.bits.isConstant())
      whole.cause = value.cause;
    whole.bits.insertBits(value.bits.zextOrTrunc(operand.width), operand.shift);
    return;
  }
  Bits bits = value.bits.zextOrTrunc(32 * operand.count);
  for (unsigned i = 0; i < operand.count; ++i)
    registers[{operand.first + i, 0}] = {bits.extractBits(32, 32 * i),
                                         value.cause};
}

Value &Wave::getLane(const Operand &vgpr, const Operand &lane) {
  unsigned index = getDefined(read(lane, Log2_32(waveSize)), "a lane number");
  Value initial = isLenient ? read(vgpr, 32) : getUnset(vgpr);
  return registers.try_emplace({vgpr.first, index}, initial).first->second;
}

Value Wave::loadByte(uint64_t address) {
  if (address - segmentAddress < segment.size())
    return {constant(8, segment[address - segmentAddress]), ""};
  for (const Memory *memory :
       {&std::as_const(stored), &launch.memory, &std::as_const(packet)})
    if (auto found = memory->find(address); found != memory->end())
      return {constant(8, found->second), ""};
  if (int64_t offset = address - segmentAddress; isInt<33>(offset))
    return {Bits(8), ("byte " + Twine(offset) + " of a segment of " +
                      Twine(segment.size()) + " bytes")
                         .str()};
  if (auto after = launch.patterns.upper_bound(address);
      after != launch.patterns.begin())
    return {constant(8, std::prev(after)->second >> address % 8 * 8), ""};
  return {Bits(8), "address 0x" + utohexstr(address, /*LowerCase=*/true) +
                       ", which is unset"};
}

Value Wave::load(uint64_t address, unsigned size, bool isScratch) {
  Value value{Bits(8 * size), ""};
  Value unsetScratch{isLenient ? constant(8, 0) : Bits(8),
                     isScratch ? "scratch, which is unset" : ""};
  for (unsigned i = 0; i < size; ++i)
    insert(value,
           isScratch
               ? scratch.try_emplace(address + i, unsetScratch).first->second
               : loadByte(address + i),
           8 * i);
  return value;
}

void Wave::store(uint64_t address, const Value &value, bool isScratch) {
  for (unsigned i = 0; i < value.bits.getBitWidth() / 8; ++i) {
    Value byte{value.bits.extractBits(8, 8 * i), value.cause};
    if (isScratch)
      scratch[address + i] = byte;
    else if (address + i - segmentAddress < segment.size())
      fail("the kernel writes to its segment");
    else if (isLenient)
      stored[address + i] = byte.bits.One.getZExtValue();
    else
      stored[address + i] = getDefined(byte, "a stored value");
  }
}
