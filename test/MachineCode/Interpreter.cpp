//===- Interpreter.cpp - Run a probe kernel's machine code ----------------===//

#include "Interpreter.h"

#include "Wave.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCInst.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;
using disassembly::Disassembler;

static constexpr unsigned maxSteps = 1 << 18;

/// Waits and hints. Loads complete at once here, so a missing wait goes unseen.
static bool hasNoEffect(const Instruction &inst) {
  StringRef name = inst.mnemonic;
  // Only floating point reads the mode, and scratch has no base address here.
  if (name.starts_with("s_setreg_"))
    return inst.operands[0].text.contains("MODE") ||
           inst.operands[0].text.contains("FLAT_SCR");
  return name.starts_with("s_wait") ||
         is_contained({"s_nop", "v_nop", "s_clause", "s_delay_alu", "s_sendmsg",
                       "s_inst_prefetch", "s_set_inst_prefetch_distance",
                       "global_prefetch_b8", "global_wb"},
                      name);
}

static Operand getScc() {
  Operand scc{Operand::Registers, "SCC"};
  scc.first = Scc;
  scc.count = 1;
  return scc;
}

namespace {
class Executor {
public:
  Executor(const Disassembler &chip, Wave &wave)
      : wave(wave), isGfx9(!chip.hasFeature("gfx10-insts")) {}

  /// Runs one line of assembly, and returns how many bytes it branches by.
  int64_t run(StringRef text);

private:
  using Write = std::pair<Operand, Value>;

  void checkModifiers(const Instruction &inst, ArrayRef<StringLiteral> known);
  bool isTaken(StringRef mnemonic);
  void runOther(Instruction &inst);
  void runOperation(Instruction &inst);
  void addResult(const Instruction &inst, Operand operand, Value value);
  bool runAccess(const Instruction &inst);
  uint64_t getAddress(const Instruction &inst, bool isLoad, unsigned size);

  Wave &wave;
  bool isGfx9;
  /// Between s_set_gpr_idx_on and _off, what is added to a first VGPR source.
  unsigned sourceIndex = 0;
  /// Both halves of a dual instruction read before either writes.
  SmallVector<Write, 4> writes;
};
} // namespace

void Executor::checkModifiers(const Instruction &inst,
                              ArrayRef<StringLiteral> known) {
  for (auto [name, value] : inst.modifiers)
    if (!is_contained(known, name))
      wave.fail("unknown modifier '" + name + "'");
}

static unsigned getWidth(char letter) {
  return letter == 'h' ? 16 : letter == 'w' ? 32 : letter == 'd' ? 64 : 1;
}

void Executor::addResult(const Instruction &inst, Operand operand,
                         Value value) {
  StringRef unused = inst.getModifier("dst_unused").value_or("UNUSED_PRESERVE");
  if (operand.width && unused != "UNUSED_PRESERVE") {
    Bits part = value.bits.zextOrTrunc(operand.width);
    value.bits = unused == "UNUSED_SEXT" ? part.sext(32) : part.zext(32);
    value.bits <<= operand.shift;
    value.bits.Zero.setLowBits(operand.shift);
    operand.width = 0;
  } else if (value.bits.getBitWidth() == 16 && !operand.width && !isGfx9 &&
             !inst.getModifier("dst_unused")) {
    // Only gfx9 clears the other half.
    operand.width = 16;
  }
  writes.emplace_back(operand, value);
}

void Executor::runOperation(Instruction &inst) {
  std::string mnemonic = inst.mnemonic.str();
  if (inst.mnemonic.starts_with("v_dual_"))
    mnemonic.erase(1, strlen("_dual"));
  const Operation *operation = lookUpOperation(mnemonic);
  if (!operation)
    return wave.fail("unknown instruction");
  checkModifiers(inst, {"dst_unused", "bitop3", "op_sel"});
  if (mnemonic == "v_cndmask_b32" && inst.operands.size() == 3)
    inst.operands.push_back(parseOperand("vcc_lo"));

  auto [results, sources] = StringRef(operation->shape).split('=');
  auto isOperand = [](char letter) {
    return StringRef("hwdc").contains(letter);
  };
  if (size_t(count_if(operation->shape, isOperand)) != inst.operands.size())
    return wave.fail("unknown form of the instruction");
  // The list has the sources, then the result. `v1.h` says the same.
  StringRef halves = inst.getModifier("op_sel").value_or("");
  for (size_t i = 0; 2 * i + 2 < halves.size(); ++i)
    if (halves[2 * i + 1] == '1') {
      Operand &operand = inst.operands[(i + 1) % inst.operands.size()];
      operand.shift = operand.width = 16;
    }

  const Operand *next = inst.operands.begin() + count_if(results, isOperand);
  SmallVector<Bits, 4> inputs;
  std::string cause;
  for (char letter : sources) {
    Value value = letter == 'S'   ? wave.read(getScc(), 1)
                  : letter == 't' ? wave.read(inst.operands[0], 32)
                  : letter == 'T'
                      ? Value{constant(8, inst.getNumber("bitop3")), ""}
                      : wave.read(*next++, getWidth(letter));
    if (cause.empty() && !value.bits.isConstant())
      cause = value.cause;
    inputs.push_back(value.bits);
  }
  Bits output = operation->compute(inputs);

  // An inactive lane keeps its registers, and its bit of a mask is cleared.
  bool isActive = mnemonic[0] == 's' || mnemonic == "v_readfirstlane_b32" ||
                  wave.isActive();
  next = inst.operands.begin();
  unsigned at = 0;
  for (char letter : results) {
    Value value{Bits(1), cause};
    if (letter == '?') {
      value.cause = "the SCC of " + mnemonic + ", which is not modelled";
    } else if (letter == 'N') {
      if (output.isNonZero() || output.isZero())
        value.bits = constant(1, output.isNonZero());
    } else {
      value.bits =
          isActive ? output.extractBits(getWidth(letter), at) : constant(1, 0);
      at += getWidth(letter);
    }
    if (letter == 'X')
      writes.emplace_back(parseOperand("exec"), value);
    else if (!isOperand(letter))
      writes.emplace_back(getScc(), value);
    else if (const Operand &operand = *next++; isActive || letter == 'c')
      addResult(inst, operand, value);
  }
}

uint64_t Executor::getAddress(const Instruction &inst, bool isLoad,
                              unsigned size) {
  bool isBuffer = inst.mnemonic.starts_with("buffer_");
  bool isScratch = isBuffer || inst.mnemonic.starts_with("scratch_");
  bool isScalar = inst.mnemonic.starts_with("s_");
  uint64_t address = inst.getNumber("offset");
  for (auto [index, operand] : enumerate(inst.operands)) {
    bool isData = index == (isLoad || isBuffer ? 0 : 1);
    // Scratch starts at 0 here, whatever a buffer's descriptor says.
    if (isData || (isBuffer && index == 2))
      continue;
    uint64_t term = wave.getDefined(wave.read(operand, 64), "an address");
    bool isIndex = operand.count == 1 && (isScalar || operand.first >= Vgpr);
    // gfx1250, the only chip that scales, takes a VGPR offset as signed.
    if (isIndex && inst.getModifier("scale_offset"))
      term = (isScalar ? term : SignExtend64<32>(term)) * size;
    address += term;
  }
  if (isScratch)
    return uint32_t(address);
  // The scalar unit ignores the low bits instead of reading across dwords.
  return isScalar ? alignDown(address, std::min(size, 4u)) : address;
}

bool Executor::runAccess(const Instruction &inst) {
  auto [space, rest] = inst.mnemonic.split('_');
  bool isLoad = rest.consume_front("load_");
  if (!is_contained({"s", "global", "flat", "scratch", "buffer"}, space) ||
      (!isLoad && (space == "s" || !rest.consume_front("store_"))))
    return false;
  // The older spelling is `ubyte_d16_hi`, and the newer `d16_hi_u8`.
  bool isHigh = rest.consume_back("_d16_hi") || rest.consume_front("d16_hi_");
  bool isHalf =
      isHigh || rest.consume_back("_d16") || rest.consume_front("d16_");
  Operand data = inst.operands[isLoad || space == "buffer" ? 0 : 1];
  unsigned size =
      StringSwitch<unsigned>(rest)
          .Cases({"byte", "ubyte", "sbyte", "b8", "u8", "i8"}, 1)
          .Cases({"short", "ushort", "sshort", "b16", "u16", "i16"}, 2)
          .Cases({"b32", "b64", "b96", "b128", "b256", "b512"}, 4 * data.count)
          .StartsWith("dword", 4 * data.count)
          .Default(0);
  if (!size)
    return false;
  checkModifiers(inst, {"offset", "scale_offset", "offen", "glc", "slc", "dlc",
                        "sc0", "sc1", "nt", "nv", "scope", "th"});
  if (space != "s" && !wave.isActive())
    return true;
  if (isHalf) {
    data.shift = isHigh ? 16 : 0;
    data.width = 16;
  }

  uint64_t address = getAddress(inst, isLoad, size);
  bool isScratch = space == "scratch" || space == "buffer";
  if (!isLoad) {
    wave.store(address, wave.read(data, 8 * size), isScratch);
    return true;
  }
  Value value = wave.load(address, size, isScratch);
  if (is_contained({"sbyte", "sshort", "i8", "i16"}, rest))
    value.bits = value.bits.sext(32);
  writes.emplace_back(data, value);
  return true;
}

/// Runs what neither branches nor accesses memory.
void Executor::runOther(Instruction &inst) {
  StringRef name = inst.mnemonic;
  MutableArrayRef<Operand> operands = inst.operands;
  if (name == "v_writelane_b32") {
    Value value = wave.read(operands[1], 32);
    wave.getLane(operands[0], operands[2]) = value;
  } else if (name == "v_readlane_b32") {
    writes.emplace_back(operands[0], wave.getLane(operands[1], operands[2]));
  } else if (name == "v_pk_mov_b32") {
    StringRef halves = inst.getModifier("op_sel").value_or("[0,0]");
    for (unsigned i = 0; i < 2 && wave.isActive(); ++i) {
      Value value = wave.read(operands[1 + i], 64);
      value.bits =
          value.bits.extractBits(32, halves[1 + 2 * i] == '1' ? 32 : 0);
      writes.emplace_back(operands[0], value);
      writes.back().first.first += i;
      writes.back().first.count = 1;
    }
  } else if (auto [verb, type] = name.split("_saveexec"); !type.empty()) {
    // The same as a copy of EXEC, and the plain operation on it.
    Operand exec = parseOperand(type == "_b64" ? "exec" : "exec_lo");
    writes.emplace_back(operands[0], wave.read(exec, 32 * exec.count));
    std::string plainName = (verb + type).str();
    Instruction plain{plainName, {exec, operands[1], exec}, {}};
    runOperation(plain);
  } else if (name == "s_getreg_b32" && operands[1].text.contains("IB_STS2")) {
    // The cluster id, which is 0 in a launch without clusters.
    writes.emplace_back(operands[0], Value{constant(32, 0), ""});
  } else if (name == "s_set_gpr_idx_on" &&
             operands[1].text == "gpr_idx(SRC0)") {
    sourceIndex = wave.getDefined(wave.read(operands[0], 8), "an index");
  } else if (name == "s_set_gpr_idx_off") {
    sourceIndex = 0;
  } else if (name.substr(1).starts_with("_movrels_")) {
    std::string plainName =
        (name.take_front() + "_mov" + name.take_back(4)).str();
    Instruction plain{plainName, inst.operands, {}};
    plain.operands[1].first += wave.getDefined(wave.read("m0", 32), "an index");
    runOperation(plain);
  } else {
    if (operands.size() > 1 && operands[1].first >= Vgpr)
      operands[1].first += sourceIndex;
    runOperation(inst);
  }
}

bool Executor::isTaken(StringRef condition) {
  auto isSet = [&](const Operand &operand, unsigned width) {
    Value value = wave.read(operand, width);
    return value.bits.isNonZero() || wave.getDefined(value, "a branch");
  };
  if (condition == "scc0" || condition == "scc1")
    return isSet(getScc(), 1) == (condition == "scc1");
  bool wantsSet = condition.consume_back("nz");
  if (!wantsSet && !condition.consume_back("z"))
    wave.fail("unknown instruction");
  return isSet(parseOperand(condition), wave.waveSize) == wantsSet;
}

int64_t Executor::run(StringRef text) {
  for (StringRef half : split(text, " :: ")) {
    Instruction inst = parseInstruction(half);
    StringRef name = inst.mnemonic;
    if (name == "s_branch" || name.consume_front("s_cbranch_"))
      return name == "s_branch" || isTaken(name)
                 ? 4 * int16_t(inst.operands[0].integer)
                 : 0;
    if (!hasNoEffect(inst) && !runAccess(inst))
      runOther(inst);
  }
  for (const auto &[operand, value] : writes)
    wave.write(operand, value);
  writes.clear();
  return 0;
}

Expected<Memory> machine_code::interpret(const object::CodeObject &object,
                                         const object::Kernel &kernel,
                                         const Launch &launch) {
  thread_local std::map<std::pair<std::string, unsigned>,
                        std::unique_ptr<Disassembler>>
      disassemblers;
  auto &chip = disassemblers[{object.chip.str(), kernel.waveSize}];
  if (!chip)
    if (Error error =
            Disassembler::create(object.chip, kernel.waveSize).moveInto(chip))
      return error;

  Wave wave(*chip, kernel, launch);
  if (!wave.fault.empty())
    return createStringError(kernel.name + ": " + wave.fault);
  Executor executor(*chip, wave);
  uint64_t pc = launch.entry == Entry::Start ? 0 : kernel.prologueSize;
  for (unsigned step = 0; step < maxSteps; ++step) {
    auto fail = [&, at = pc](const Twine &message) {
      return createStringError(kernel.name + "+" + Twine(at) + ": " + message);
    };
    MCInst inst;
    unsigned size = pc < kernel.code.size()
                        ? chip->decode(kernel.code.drop_front(pc), inst)
                        : 0;
    if (!size)
      return fail("no instruction is here");
    std::string text = chip->print(inst);
    if (text == "s_endpgm")
      return std::move(wave.stored);
    pc += size + executor.run(text);
    if (!wave.fault.empty())
      return fail(text + ": " + wave.fault);
  }
  return createStringError(kernel.name + ": still running after " +
                           Twine(maxSteps) + " instructions");
}
