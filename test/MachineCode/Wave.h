//===- Wave.h - The state of a wave with one active lane --------*- C++ -*-===//

#ifndef KABI_TEST_MACHINECODE_WAVE_H
#define KABI_TEST_MACHINECODE_WAVE_H

#include "Assembly.h"
#include "Interpreter.h"
#include "Operations.h"
#include "kabi/Inspect/Disassembly/Disassembler.h"
#include "llvm/ADT/DenseMap.h"

namespace kabi::machine_code {

struct Value {
  Bits bits;
  /// Where its undefined bits come from, such as "s7, which is unset".
  std::string cause;
};

/// Lane 0 is the active one. The first fault is kept, and ends the run.
class Wave {
public:
  /// Sets the registers up as the kernel's descriptor asks.
  Wave(const disassembly::Disassembler &chip, const object::Kernel &kernel,
       const Launch &launch, bool isLenient);

  void fail(const llvm::Twine &message);
  void checkModifiers(const Instruction &inst,
                      llvm::ArrayRef<llvm::StringLiteral> known);
  /// Fails unless every bit is defined. `use` is such as "an address".
  uint64_t getDefined(const Value &value, const char *use);

  Value read(const Operand &operand, unsigned width);
  Value read(llvm::StringRef name, unsigned width) {
    return read(parseOperand(name), width);
  }
  /// Writes the part that `operand` selects, or else whole registers.
  void write(const Operand &operand, const Value &value);
  void write(llvm::StringRef name, const Value &value) {
    write(parseOperand(name), value);
  }
  Value &getLane(const Operand &vgpr, const Operand &lane);
  bool isActive() { return getDefined(read("exec", 1), "EXEC"); }

  /// `isScratch` is for memory that starts unset and is no result, such as LDS.
  Value load(uint64_t address, unsigned size, bool isScratch = false);
  void store(uint64_t address, const Value &value, bool isScratch);

  const unsigned waveSize;
  /// Whether only the path and the addresses must be right: see `trace`.
  const bool isLenient;
  /// Whether a VGPR offset from a scalar base is signed.
  const bool hasSignedOffsets;
  std::string fault;
  Memory stored;

private:
  void setUpUserSgprs(const object::Kernel &kernel, Entry entry);
  void setUpIds(const disassembly::Disassembler &chip,
                const object::KernelDescriptor &descriptor);
  void set(unsigned first, const Bits &bits);
  Value loadByte(uint64_t address);

  const Launch &launch;
  llvm::ArrayRef<uint8_t> segment;
  Memory packet;
  std::map<uint64_t, Value> scratch;
  /// By register and lane. One that is absent is unset.
  llvm::DenseMap<std::pair<unsigned, unsigned>, Value> registers;
};

} // namespace kabi::machine_code

#endif // KABI_TEST_MACHINECODE_WAVE_H
