//===- Disassembler.cpp - LLVM's decoder for one chip ---------------------===//

#include "kabi/Inspect/Disassembly/Disassembler.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace kabi::disassembly;

/// LLVM's decoder crashes if a literal lies past the end of the code, or past
/// the longest valid instruction. So it is always shown this many bytes.
static constexpr unsigned windowSize = 32;

namespace {
struct WideAsmInfo : MCAsmInfo {
  WideAsmInfo() { MaxInstLength = windowSize; }
};
} // namespace

/// Recognises the invalid encodings on which LLVM's decoder crashes regardless.
static bool crashesDecoder(const uint8_t *window) {
  using support::endian::read32le;
  uint32_t word = read32le(window);
  uint8_t opcode = word >> 8;
  bool isBarrier = (opcode >= 0x4e && opcode <= 0x52) || opcode == 0x57;
  if (isBarrier && (word & 0xff8000ff) == 0xbe8000ff)
    return true; // Its operand is a literal.

  // An f8f6f4 matrix product, scaled or not, whose matrices are not registers.
  if (is_contained({0xd3acu, 0xcc35u, 0xcc3au}, word >> 16))
    word = read32le(window += 8);
  constexpr uint32_t bothVgprs = 1 << 8 | 1 << 17;
  return is_contained({0xd3adu, 0xd3aeu, 0xcc33u}, word >> 16) &&
         (read32le(window + 4) & bothVgprs) != bothVgprs;
}

static const Target &getTarget(const Triple &triple) {
  static const Target *target = [&] {
    // `Chip` has initialised the rest.
    LLVMInitializeAMDGPUDisassembler();
    std::string error;
    return TargetRegistry::lookupTarget(triple, error);
  }();
  return *target;
}

Disassembler::Disassembler() = default;
Disassembler::~Disassembler() = default;

Expected<std::unique_ptr<Disassembler>>
Disassembler::create(StringRef chip, unsigned waveSize) {
  std::optional<Chip> known = Chip::lookUp(chip);
  if (!known || !known->hasFeature("gfx8-insts"))
    return createStringError("LLVM cannot disassemble code for '" + chip + "'");

  Triple triple("amdgcn-amd-amdhsa");
  const Target &target = getTarget(triple);
  std::unique_ptr<Disassembler> result(new Disassembler);
  Disassembler &d = *result;
  d.chip = *known;
  d.waveSize =
      d.chip.supportsWaveSize(waveSize) ? waveSize : d.chip.defaultWaveSize;
  d.registers.reset(target.createMCRegInfo(triple));
  d.assembly = std::make_unique<WideAsmInfo>();
  d.instructions.reset(target.createMCInstrInfo());
  d.subtarget.reset(target.createMCSubtargetInfo(
      triple, chip, "+wavefrontsize" + std::to_string(d.waveSize)));
  d.context = std::make_unique<MCContext>(triple, d.assembly.get(),
                                          d.registers.get(), d.subtarget.get());
  d.decoder.reset(target.createMCDisassembler(*d.subtarget, *d.context));
  return result;
}

unsigned Disassembler::decode(ArrayRef<uint8_t> code, MCInst &inst) const {
  std::array<uint8_t, windowSize> padded = {};
  copy(code.take_front(padded.size()), padded.begin());
  if (crashesDecoder(padded.data()))
    return 0;
  uint64_t size = 0;
  // Not nulls(), which all threads share.
  raw_null_ostream comments;
  comments.SetUnbuffered();
  if (decoder->getInstruction(inst, size, padded, 0, comments) ==
      MCDisassembler::Fail)
    return 0;
  return size <= code.size() ? size : 0;
}
