//===- MachineArguments.h - A layout as LLVM arguments ----------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_MACHINEARGUMENTS_H
#define KABI_LIB_CONVERSION_MACHINEARGUMENTS_H

#include "kabi/Transforms/Layout/SlotMap.h"

#include <map>

namespace kabi {

/// An access, and where its bytes are.
struct PlacedAccess : Access, SlotMap::Place {
  uint32_t getSegmentOffset() const { return Place::offset; }
  uint32_t getSegmentSize() const { return isExtendedByHost ? 4 : size; }
};

/// Gives the entry block of a kernel arguments that tile its segment, as the
/// backend will lay them out, and builds values from them.
class MachineArguments {
public:
  /// Leaves `builder` after the loads that it puts at the start of the kernel.
  MachineArguments(KernelOp kernel, llvm::ArrayRef<PlacedAccess> accesses,
                   mlir::OpBuilder &builder);

  llvm::ArrayRef<mlir::DictionaryAttr> getAttributes() const { return attrs; }

  /// Builds the value of `type` that lies at `offset` in the segment.
  mlir::Value read(mlir::Location loc, uint32_t offset, mlir::Type type);
  mlir::Value getAddress(mlir::Location loc, uint32_t offset);

private:
  /// A pointer or 64-bit value that is an argument of its own.
  struct Typed {
    mlir::Type type;
    uint32_t size;
    mlir::NamedAttrList attrs;
    mlir::Value value;
  };

  void chooseTypedArguments(llvm::ArrayRef<PlacedAccess> accesses);
  void addArguments();
  mlir::Value addArgument(mlir::Type type,
                          llvm::ArrayRef<mlir::NamedAttribute> attributes);
  void loadDwords(llvm::ArrayRef<PlacedAccess> accesses);
  mlir::Value joinDwords(mlir::Location loc, uint32_t first, uint32_t count);
  mlir::Value readScalar(mlir::Location loc, uint32_t offset, mlir::Type type);
  Typed *findTyped(uint32_t offset, uint32_t size);

  KernelOp kernel;
  LayoutAttr layout;
  mlir::OpBuilder &builder;
  uint32_t windowBytes;
  std::map<uint32_t, Typed> typed;
  llvm::SmallVector<mlir::DictionaryAttr> attrs;
  llvm::DenseMap<uint32_t, mlir::Value> dwords;
  mlir::Value segment;
};

} // namespace kabi

#endif // KABI_LIB_CONVERSION_MACHINEARGUMENTS_H
