//===- Writer.h - Writes a kernel, and works out its results ----*- C++ -*-===//

#ifndef KABI_TEST_PROPERTY_WRITER_H
#define KABI_TEST_PROPERTY_WRITER_H

#include "IndexProgram.h"
#include "Types.h"

#include <deque>
#include <set>

namespace kabi::property {

/// A value of the kernel, and the bits that it has in each case.
struct Traced {
  mlir::Value value;
  std::vector<llvm::APInt> bits;

  int64_t operator[](unsigned c) const { return bits[c].getSExtValue(); }
};

enum class Passing { Value, ByRef, ByVal };

struct Argument {
  mlir::Type type;
  Passing passing;
  /// Stands for the argument until its position is known.
  mlir::Value handle;
  /// For each case, with junk in the padding. A memref has its descriptor.
  std::vector<Bytes> bytes;
  std::optional<uint64_t> align = {};
  mlir::NamedAttrList attrs = {};
  /// The offsets of the pointers that point into the table; others are junk.
  std::set<uint64_t> livePointers = {};
  /// Constants that are to hold its stock offset, from the start of the segment
  /// and from the implicit block.
  llvm::SmallVector<mlir::Value, 0> fromSegment = {}, fromBlock = {};
  /// The parameters of index arithmetic that it holds, and their offsets.
  llvm::SmallVector<std::pair<unsigned, uint64_t>, 0> parameters = {};

  unsigned getCallArgumentCount() const {
    return mlir::isa<mlir::MemRefType>(type) ? bytes.front().size() / 8 : 1;
  }
};

/// Memory that holds the bytes of an argument: the segment, or a copy.
struct Object {
  mlir::Value base;
  uint64_t align;
  std::vector<Bytes> bytes;

  uint64_t size() const { return bytes.front().size(); }
};

/// An address in an object, which may depend on the case.
struct Address {
  mlir::Value pointer;
  std::vector<uint64_t> offsets;
  uint64_t align;
};

class Writer {
public:
  Writer(const Recipe &recipe, mlir::gpu::GPUModuleOp module, unsigned index);

  /// Each adds a kernel to the module. Only one may be called.
  Sample writeProbes();
  Sample writeIndices();

private:
  class IndexWriter;

  /// The buffer starts with a table, whose slots point into its first part, and
  /// with random data. What the kernel may write follows.
  static constexpr uint64_t tableSlots = 32, maxTableStep = 7;
  static constexpr uint64_t dataOffset = 8 * tableSlots, dataSize = 512;

  template <typename OpT, typename... Operands>
  OpT create(Operands &&...operands) {
    return OpT::create(builder, builder.getLoc(),
                       std::forward<Operands>(operands)...);
  }
  template <typename Compute>
  auto perCase(Compute compute) {
    std::vector<decltype(compute(0u))> results;
    for (unsigned c = 0; c < cases.size(); ++c)
      results.push_back(compute(c));
    return results;
  }

  // Writer.cpp: the frame of the kernel.
  void pickLaunch(Case &each);
  Argument &addArgument(mlir::Type type, Passing passing);
  void addRandomArgument();
  Traced addControl(mlir::Type type,
                    llvm::function_ref<uint64_t(unsigned)> getValue);
  mlir::Value addPointerArgument(uint64_t offset);
  void addGuard();
  void passArguments();
  void start();
  void wrapBody();
  Sample finish();
  uint64_t pickTableAddress();

  // Values.cpp: instructions, and the stores of their results.
  mlir::Type getPointer(unsigned space);
  mlir::Value getConstant(mlir::Type type, const llvm::APInt &bits);
  mlir::Value getConstant(unsigned width, int64_t value);
  mlir::Value advance(mlir::Value pointer, int64_t bytes);
  mlir::Value castTo(mlir::Value pointer, unsigned space);
  mlir::Value callIntrinsic(mlir::Type type, const llvm::Twine &name);
  mlir::Value allocate(mlir::Type type, uint64_t align);
  mlir::Block *addBlock(mlir::TypeRange arguments = {});
  /// Calls a function that is never inlined. Kernels share those of one name.
  mlir::Value
  callFunction(const llvm::Twine &name, mlir::ValueRange operands,
               llvm::function_ref<mlir::Value(mlir::ValueRange)> writeBody);
  Traced toInteger(const Traced &traced);
  Traced resize(const Traced &traced, unsigned width, bool isSigned);
  Traced pickIndex(uint64_t count);
  Traced pickCondition();
  uint64_t reserveOutput(uint64_t size);
  void store(const Traced &traced);
  /// Stores a value, or some of its bits.
  void observe(Traced traced);

  // ProbeArguments.cpp
  Argument &pickArgument(llvm::function_ref<bool(Argument &)> isFit,
                         llvm::function_ref<Argument &()> add);
  Argument &pickStruct();
  Object getObject(Argument &argument);
  Object copyToStack(const Object &object);
  Object pickObject();
  Address getAddress(const Object &object, uint64_t offset);
  Address pickIndexedAddress(const Object &object, uint64_t size);
  Traced load(const Object &object, const Address &address, mlir::Type type);
  Traced readLeaf(Argument &argument, const Leaf &leaf, bool mayIndex);
  void probeLeaf();
  void probeAllArguments();
  void probePunnedRead();
  void probeIndexedRead();
  void probeLoop();
  void probeMemcpy();
  void probeChoice();
  void probeCallee();
  void probeWrittenCopy();
  void probeEscape();
  void probeWrappingIndex();

  // ProbePointers.cpp
  Traced followPointer(const Traced &pointer, mlir::Type type);
  void probeLoadedPointer();
  void probeParkedAddress();
  void probeMemRef();

  // ProbeImplicit.cpp
  mlir::Value readImplicit(llvm::StringRef name, unsigned dimension);
  void probeImplicit();
  void probeImplicitBytes();
  void probeImplicitChoice();
  void probeSizeQuery();
  void probeSegment();

  const Recipe &recipe;
  mlir::gpu::GPUModuleOp module;
  unsigned index;
  Random random;
  mlir::ImplicitLocOpBuilder builder;
  mlir::Region body;
  std::deque<Argument> arguments;
  std::vector<Case> cases;
  mlir::Value output;
  uint64_t outputOffset = 0;
  unsigned dimensions;
  bool hasUniformGroups;
  /// Only one work-item runs the probes, which may then depend on its id.
  bool isGuarded;
  std::optional<unsigned> maxGroupSize;
  /// The mode that the kernel asks for itself, if any.
  llvm::StringRef ownAbi;
};

} // namespace kabi::property

#endif // KABI_TEST_PROPERTY_WRITER_H
