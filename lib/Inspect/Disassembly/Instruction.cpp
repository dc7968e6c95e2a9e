//===- Instruction.cpp - What the statistics need of the code -------------===//
//
// LLVM installs none of the AMDGPU target's headers, so instructions are told
// apart by the names of their opcodes.
//
//===----------------------------------------------------------------------===//

#include "Instruction.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace kabi::disassembly;

static constexpr unsigned cacheBits = 16;

static Role getRole(StringRef name) {
  // Cache control has the prefixes of accesses.
  bool isAccess = name.contains("_LOAD_") || name.contains("_STORE_") ||
                  name.contains("_ATOMIC_");
  if (isAccess)
    return StringSwitch<Role>(name)
        .StartsWith("GLOBAL_", Role::Global)
        .StartsWith("FLAT_", Role::Flat)
        .StartsWith("BUFFER_", Role::Buffer)
        .StartsWith("TBUFFER_", Role::Buffer)
        .StartsWith("SCRATCH_", Role::Scratch)
        .StartsWith("S_SCRATCH_", Role::Scratch)
        .StartsWith("S_", Role::Scalar)
        .Default(Role::Other);
  return StringSwitch<Role>(name)
      .StartsWith("S_BRANCH", Role::Branch)
      .StartsWith("S_ADD_PC", Role::Branch)
      .StartsWith("S_CBRANCH", Role::ConditionalBranch)
      .StartsWith("S_ENDPGM", Role::End)
      .StartsWith("S_GETPC", Role::GetPc)
      .StartsWith("S_SETPC", Role::SetPc)
      .StartsWith("S_WAIT", Role::Wait)
      .StartsWith("V_DUAL_", Role::Copy)
      .StartsWith("V_READLANE", Role::Copy)
      .StartsWith("V_WRITELANE", Role::Copy)
      .StartsWith("V_READFIRSTLANE", Role::Arithmetic)
      .StartsWith("V_ACCVGPR_", Role::Arithmetic)
      .StartsWith("V_PK_MOV_", Role::Arithmetic)
      .StartsWith("V_LSHL_ADD_", Role::Arithmetic)
      .StartsWith("V_MAD_", Role::Arithmetic)
      .StartsWith("V_CNDMASK_", Role::Arithmetic)
      .StartsWith("S_CSELECT_", Role::Arithmetic)
      .Default(StringSwitch<Role>(name.substr(1))
                   .StartsWith("_MOV_", Role::Arithmetic)
                   .StartsWith("_ADD_", Role::Arithmetic)
                   .StartsWith("_SUB_", Role::Arithmetic)
                   .StartsWith("_OR_", Role::Arithmetic)
                   .Default(Role::Other));
}

static std::optional<int64_t> getConstant(const MCOperand &operand) {
  int64_t value;
  if (operand.isImm())
    return operand.getImm();
  if (operand.isExpr() && operand.getExpr()->evaluateAsAbsolute(value))
    return value;
  return std::nullopt;
}

namespace {
/// Reads the operands of one decoded instruction.
struct Operands {
  Location getLocation(unsigned index) const {
    if (index >= inst.size() || !inst.getOperand(index).isReg() ||
        !inst.getOperand(index).getReg())
      return noLocation;
    // The bits above these tell the halves of a register apart.
    return registers.getEncodingValue(inst.getOperand(index).getReg()) & 0xfff;
  }

  Instruction::Result getResult(unsigned index) const {
    Location first = getLocation(index);
    if (first == noLocation)
      return {};
    // A register unit is 16 bits.
    auto units = registers.regunits(inst.getOperand(index).getReg());
    return {first, uint32_t(std::distance(units.begin(), units.end()) + 1) / 2};
  }

  int64_t getImmediate(unsigned index) const {
    return index < inst.size() ? getConstant(inst.getOperand(index)).value_or(0)
                               : 0;
  }

  Location getLane(unsigned vgpr, unsigned lane) const {
    if (getLocation(vgpr) == noLocation || getLocation(lane) != noLocation)
      return noLocation;
    return firstLane + getLocation(vgpr) * 64 + (getImmediate(lane) & 63);
  }

  const MCInst &inst;
  const MCRegisterInfo &registers;
};
} // namespace

static void describeCopy(StringRef name, const Operands &operands,
                         Instruction &result) {
  result.sources.fill(noLocation);
  if (name.starts_with("V_READLANE")) {
    result.sources[0] = operands.getLane(1, 2);
  } else if (name.starts_with("V_WRITELANE")) {
    result.results[0] = {operands.getLane(0, 2), 1};
    result.sources[0] = operands.getLocation(1);
  } else {
    // Two results, the sources of the first half, then those of the second.
    if (name.starts_with("V_DUAL_MOV_"))
      result.sources[0] = operands.getLocation(2);
    if (name.contains("_X_MOV_"))
      result.sources[1] = operands.getLocation(operands.inst.size() - 1);
  }
}

static void describeWait(StringRef name, int64_t counters, bool isGfx11,
                         Instruction &result) {
  if (name.starts_with("S_WAITCNT_gfx") || name == "S_WAITCNT_vi") {
    // Scalar loads return in any order, so only a count of zero awaits one.
    result.waitsForScalarLoads = !(counters & (isGfx11 ? 0x3f0 : 0x3f00));
    int64_t vectorMask = isGfx11 ? 0xfc00 : 0xf;
    result.waitsForVectorLoads = (counters & vectorMask) != vectorMask;
    return;
  }
  result.waitsForScalarLoads = name.starts_with("S_WAIT_KMCNT");
  result.waitsForVectorLoads = name.starts_with("S_WAIT_LOADCNT");
}

InstructionReader::InstructionReader(const Disassembler &disassembler)
    : disassembler(disassembler),
      isGfx11(disassembler.hasFeature("gfx11-insts")), cache(1 << cacheBits) {}

Instruction InstructionReader::describe(ArrayRef<uint8_t> code) const {
  Instruction result;
  MCInst inst;
  unsigned size = disassembler.decode(code, inst);
  if (!size)
    return result;
  const MCInstrDesc &info =
      disassembler.getInstructions().get(inst.getOpcode());
  StringRef name = disassembler.getInstructions().getName(inst.getOpcode());
  Operands operands{inst, disassembler.getRegisters()};

  result.role = getRole(name);
  result.size = size;
  result.isLoad = name.contains("_LOAD_");
  result.isCompareAndSwap = name.contains("_CMPSWAP") ||
                            name.contains("_FCMPSWAP") ||
                            name.starts_with("DS_CMPST");
  unsigned numResults = info.getNumDefs();
  for (unsigned i = 0; i < numResults && i < result.results.size(); ++i)
    result.results[i] = operands.getResult(i);
  unsigned numSources = 0;
  for (unsigned i = numResults;
       i < inst.size() && numSources < result.sources.size(); ++i) {
    // A tied source is only the old value of a partly written result.
    Location source = operands.getLocation(i);
    if (source != noLocation && info.getOperandConstraint(i, MCOI::TIED_TO) < 0)
      result.sources[numSources++] = source;
  }

  if (result.role == Role::Copy)
    describeCopy(name, operands, result);
  else if (result.role == Role::Wait)
    describeWait(name, operands.getImmediate(0), isGfx11, result);
  else if (name.starts_with("S_ADD_PC"))
    result.constant = operands.getImmediate(0);
  else if (name.starts_with("S_ADD_"))
    result.constant = operands.getImmediate(2);
  else if (result.role == Role::Branch ||
           result.role == Role::ConditionalBranch)
    result.constant = int16_t(operands.getImmediate(0)) * 4;
  return result;
}

Instruction InstructionReader::readOne(ArrayRef<uint8_t> code) {
  if (code.size() < 8)
    return describe(code);
  auto getEntry = [&](uint64_t encoding) -> CacheEntry & {
    return cache[encoding * 0x9e3779b97f4a7c15 >> (64 - cacheBits)];
  };
  uint64_t twoWords = support::endian::read64le(code.data());
  auto getEncoding = [&](unsigned size) {
    return size == 4 ? uint32_t(twoWords) : twoWords;
  };
  for (unsigned size : {4, 8}) {
    const CacheEntry &entry = getEntry(getEncoding(size));
    if (entry.encoding == getEncoding(size) && entry.instruction.size == size &&
        entry.instruction.role != Role::Undecoded)
      return entry.instruction;
  }
  Instruction result = describe(code);
  if (result.size <= 8)
    getEntry(getEncoding(result.size)) = {getEncoding(result.size), result};
  return result;
}

void InstructionReader::read(ArrayRef<uint8_t> code,
                             std::vector<Instruction> &result) {
  result.clear();
  for (; code.size() >= 4; code = code.drop_front(result.back().size))
    result.push_back(readOne(code));
}
