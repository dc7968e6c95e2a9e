//===- Disassembler.h - LLVM's decoder for one chip -------------*- C++ -*-===//

#ifndef KABI_INSPECT_DISASSEMBLY_DISASSEMBLER_H
#define KABI_INSPECT_DISASSEMBLY_DISASSEMBLER_H

#include "kabi/Support/Chip.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class MCAsmInfo;
class MCContext;
class MCDisassembler;
class MCInst;
class MCInstrInfo;
class MCRegisterInfo;
} // namespace llvm

namespace kabi::disassembly {

/// Decodes the machine code of one chip and wave size, on one thread at a time.
class Disassembler {
public:
  /// Fails for a chip that LLVM does not know, and for those before gfx8.
  static llvm::Expected<std::unique_ptr<Disassembler>>
  create(llvm::StringRef chip, unsigned waveSize);
  ~Disassembler();

  /// Decodes the instruction that `code` starts with. Returns its size, or 0 if
  /// it is not one.
  unsigned decode(llvm::ArrayRef<uint8_t> code, llvm::MCInst &inst) const;

  const llvm::MCSubtargetInfo &getSubtarget() const { return *subtarget; }
  const llvm::MCInstrInfo &getInstructions() const { return *instructions; }
  const llvm::MCRegisterInfo &getRegisters() const { return *registers; }

  /// Takes a name from `llc -mattr=help`, such as "gfx11-insts".
  bool hasFeature(llvm::StringRef name) const { return chip.hasFeature(name); }
  unsigned getWaveSize() const { return waveSize; }

private:
  Disassembler();

  Chip chip;
  unsigned waveSize = 0;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> assembly;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
};

} // namespace kabi::disassembly

#endif // KABI_INSPECT_DISASSEMBLY_DISASSEMBLER_H
