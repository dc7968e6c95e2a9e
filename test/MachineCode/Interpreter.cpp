//===- Interpreter.cpp - Run a probe kernel's machine code ----------------===//

#include "Interpreter.h"

#include "Access.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;
using disassembly::Disassembler;

static constexpr unsigned maxSteps = 1 << 18;
static constexpr int64_t kernelAddress = 0x7c00'0000'1000;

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

  /// Runs one line of assembly, and returns where to go on instead of `next`.
  /// Both count from the kernel's first instruction.
  int64_t run(StringRef text, int64_t next);

private:
  using Write = std::pair<Operand, Value>;

  bool isTaken(StringRef mnemonic);
  std::optional<int64_t> runJump(const Instruction &inst, int64_t next);
  void runPacked(const Instruction &inst);
  void runOther(Instruction &inst);
  void runOperation(Instruction &inst);
  void runUnknown(const Instruction &inst, const Twine &what);
  void addResult(const Instruction &inst, Operand operand, Value value);

  Wave &wave;
  bool isGfx9;
  /// Between s_set_gpr_idx_on and _off, what is added to a first VGPR source.
  unsigned sourceIndex = 0;
  /// Both halves of a dual instruction read before either writes.
  SmallVector<Write, 4> writes;
};
} // namespace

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

void Executor::runUnknown(const Instruction &inst, const Twine &what) {
  if (!wave.isLenient)
    return wave.fail("unknown " + what);
  if (inst.operands.empty() || inst.operands[0].kind != Operand::Registers)
    return;
  bool isScalar = inst.mnemonic.starts_with("s_");
  // The first operand of these is an address.
  bool hasNoResult =
      inst.mnemonic.starts_with("ds_") && !inst.mnemonic.contains("_rtn_");
  if (hasNoResult || (!isScalar && !wave.isActive()))
    return;
  std::string cause = (inst.mnemonic + ", which is not modelled").str();
  addResult(inst, inst.operands[0], {Bits(32 * inst.operands[0].count), cause});
  if (isScalar)
    writes.emplace_back(getScc(), Value{Bits(1), cause});
}

/// Reads this lane where `inst` reads another.
static void stayInLane(Instruction &inst) {
  if (inst.mnemonic.consume_back("_dpp"))
    inst.modifiers.clear();
  else if (inst.mnemonic.ends_with("permute_b32") ||
           inst.mnemonic == "ds_swizzle_b32")
    inst = {"v_mov_b32", {inst.operands.front(), inst.operands.back()}, {}};
}

void Executor::runOperation(Instruction &inst) {
  std::string mnemonic = inst.mnemonic.str();
  if (inst.mnemonic.starts_with("v_dual_"))
    mnemonic.erase(1, strlen("_dual"));
  // A saturating form is an operation of its own.
  const Operation *operation = lookUpOperation(
      inst.getModifier("clamp") ? mnemonic + ".clamp" : mnemonic,
      wave.isLenient);
  if (!operation)
    return runUnknown(inst, "instruction");
  for (auto [name, value] : inst.modifiers)
    if (!is_contained({"clamp", "dst_unused", "bitop3", "op_sel"}, name))
      return runUnknown(inst, "modifier '" + name + "'");
  if (mnemonic == "v_cndmask_b32" && inst.operands.size() == 3)
    inst.operands.push_back(parseOperand("vcc_lo"));

  auto [results, sources] = StringRef(operation->shape).split('=');
  auto isOperand = [](char letter) {
    return StringRef("hwdc").contains(letter);
  };
  if (size_t(count_if(operation->shape, isOperand)) != inst.operands.size())
    return runUnknown(inst, "form of the instruction");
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
    Value value =
        letter == 'S'   ? wave.read(getScc(), 1)
        : letter == 't' ? wave.read(inst.operands[0], getWidth(results[0]))
        : letter == 'T' ? Value{constant(8, inst.getNumber("bitop3")), ""}
                        : wave.read(*next++, getWidth(letter));
    if (cause.empty() && !value.bits.isConstant())
      cause = value.cause;
    inputs.push_back(value.bits);
  }
  Bits output = operation->compute(inputs);
  if (cause.empty() && !output.isConstant())
    cause = "a NaN or a denormal in " + mnemonic;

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

/// Runs the plain operation on each half.
void Executor::runPacked(const Instruction &inst) {
  wave.checkModifiers(inst, {"op_sel", "op_sel_hi", "neg_lo", "neg_hi"});
  std::string name = ("v" + inst.mnemonic.drop_front(strlen("v_pk"))).str();
  StringRef selections[] = {inst.getModifier("op_sel").value_or("[0,0,0]"),
                            inst.getModifier("op_sel_hi").value_or("[1,1,1]")};
  for (unsigned half = 0; half < 2; ++half) {
    Instruction plain{name, inst.operands, {}};
    if (name == "v_mov_b32") {
      // Each half is a register, and has one source.
      plain.operands.erase(&plain.operands[2 - half]);
      plain.operands[0].first += half;
      plain.operands[0].count = 1;
      plain.operands[1].width = 32;
      plain.operands[1].shift = selections[0][1 + 2 * half] == '1' ? 32 : 0;
    } else {
      StringRef signs =
          inst.getModifier(half ? "neg_hi" : "neg_lo").value_or("[0,0,0]");
      unsigned width = inst.mnemonic.ends_with("32") ? 32 : 16;
      for (auto [i, operand] : enumerate(plain.operands)) {
        operand.width = width;
        operand.shift = width * (i ? selections[half][2 * i - 1] == '1' : half);
        operand.isNegated = i && signs[2 * i - 1] == '1';
      }
      if (Operand &result = plain.operands[0]; width == 32) {
        result.first += half;
        result.count = 1;
        result.shift = result.width = 0;
      }
    }
    runOperation(plain);
  }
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
  } else if (name == "v_swap_b32") {
    for (unsigned i : {0, 1}) {
      Instruction plain{"v_mov_b32", {operands[i], operands[1 - i]}, {}};
      runOperation(plain);
    }
  } else if (name.starts_with("v_pk_")) {
    runPacked(inst);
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

std::optional<int64_t> Executor::runJump(const Instruction &inst,
                                         int64_t next) {
  StringRef name = inst.mnemonic;
  if (name == "s_branch" || name.consume_front("s_cbranch_"))
    return name == "s_branch" || isTaken(name)
               ? next + 4 * int16_t(inst.operands[0].integer)
               : next;
  bool gets = is_contained({"s_getpc_b64", "s_get_pc_i64"}, name);
  bool sets = is_contained({"s_setpc_b64", "s_set_pc_i64"}, name);
  if (!gets && !sets && !is_contained({"s_swappc_b64", "s_swap_pc_i64"}, name))
    return std::nullopt;
  int64_t target =
      gets ? next
           : wave.getDefined(wave.read(inst.operands.back(), 64), "a jump") -
                 kernelAddress;
  if (!sets)
    wave.write(inst.operands[0], {constant(64, kernelAddress + next), ""});
  return target;
}

int64_t Executor::run(StringRef text, int64_t next) {
  for (StringRef half : split(text, " :: ")) {
    Instruction inst = parseInstruction(half);
    if (wave.isLenient)
      stayInLane(inst);
    if (std::optional<int64_t> target = runJump(inst, next))
      return *target;
    if (!hasNoEffect(inst) && !runAccess(inst, wave))
      runOther(inst);
  }
  for (const auto &[operand, value] : writes)
    wave.write(operand, value);
  writes.clear();
  return next;
}

const object::Kernel *machine_code::findKernel(const object::CodeObject &object,
                                               StringRef name) {
  const object::Kernel *packed = nullptr;
  for (const object::Kernel &kernel : object.kernels) {
    if (kernel.name == name)
      return &kernel;
    if (object::getSourceName(kernel.name) == name)
      packed = &kernel;
  }
  return packed;
}

static std::unique_ptr<MCInstPrinter> createPrinter(const Disassembler &chip) {
  static const MCAsmInfo syntax;
  std::string error;
  const Triple &triple = chip.getSubtarget().getTargetTriple();
  return std::unique_ptr<MCInstPrinter>(
      TargetRegistry::lookupTarget(triple, error)
          ->createMCInstPrinter(triple, 0, syntax, chip.getInstructions(),
                                chip.getRegisters()));
}

static Expected<Trace> run(StringRef file, const object::CodeObject &object,
                           const object::Kernel &kernel, const Launch &launch,
                           bool isLenient) {
  thread_local std::map<std::pair<std::string, unsigned>,
                        std::unique_ptr<Disassembler>>
      disassemblers;
  auto &chip = disassemblers[{object.chip.str(), kernel.waveSize}];
  if (!chip)
    if (Error error =
            Disassembler::create(object.chip, kernel.waveSize).moveInto(chip))
      return error;

  Wave wave(*chip, kernel, launch, isLenient);
  if (!wave.fault.empty())
    return createStringError(kernel.name + ": " + wave.fault);
  Executor executor(*chip, wave);
  std::unique_ptr<MCInstPrinter> printer = createPrinter(*chip);
  ArrayRef<uint8_t> bytes = arrayRefFromStringRef(file);
  int64_t pc = launch.entry == Entry::Start ? 0 : kernel.prologueSize;
  std::vector<std::string> instructions;
  while (instructions.size() < maxSteps) {
    auto fail = [&, at = pc](const Twine &message) {
      return createStringError(kernel.name + "+" + Twine(at) + ": " + message);
    };
    MCInst inst;
    uint64_t position = kernel.code.data() - bytes.data() + pc;
    unsigned size = position < bytes.size()
                        ? chip->decode(bytes.drop_front(position), inst)
                        : 0;
    if (!size)
      return fail("no instruction is here");
    std::string text;
    raw_string_ostream os(text);
    printer->printInst(&inst, 0, "", chip->getSubtarget(), os);
    text = instructions.emplace_back(StringRef(text).trim());
    if (text == "s_endpgm")
      return Trace{std::move(instructions), std::move(wave.stored)};
    pc = executor.run(text, pc + size);
    if (!wave.fault.empty())
      return fail(text + ": " + wave.fault);
  }
  return createStringError(kernel.name + ": still running after " +
                           Twine(maxSteps) + " instructions");
}

Expected<Memory> machine_code::interpret(StringRef file,
                                         const object::CodeObject &object,
                                         const object::Kernel &kernel,
                                         const Launch &launch) {
  Expected<Trace> result =
      run(file, object, kernel, launch, /*isLenient=*/false);
  if (!result)
    return result.takeError();
  return std::move(result->stored);
}

Expected<Trace> machine_code::trace(StringRef file,
                                    const object::CodeObject &object,
                                    const object::Kernel &kernel,
                                    const Launch &launch) {
  return run(file, object, kernel, launch, /*isLenient=*/true);
}
