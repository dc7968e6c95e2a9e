//===- IndexProgram.h - Random index arithmetic -----------------*- C++ -*-===//
//
// A kernel that computes addresses from its ids, sizes and strides. It is kept
// as a tree of its own, so that it can be evaluated for any work-item, and so
// that its arguments can be chosen after it has been compiled.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TEST_PROPERTY_INDEXPROGRAM_H
#define KABI_TEST_PROPERTY_INDEXPROGRAM_H

#include "Random.h"
#include "Suite.h"

namespace kabi::property::indices {

/// A position in `Program::nodes`.
using Id = unsigned;

enum class Opcode {
  /// `number` is the value, the parameter's position or the dimension.
  Constant,
  Parameter,
  GroupId,
  ItemId,
  GroupSize,
  GroupCount,
  /// As in LLVM.
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
  UMin,
  UMax,
  SMin,
  SMax,
  Eq,
  Ne,
  ULt,
  ULe,
  SLt,
  SLe,
  Select,
  Trunc,
  ZExt,
  SExt,
  /// `number` is a position in `Program::accesses`, and the operands are the
  /// indices. A store's value follows them.
  Load,
  Store,
  /// Runs `body` if operand 0 is set, and is then operand 1, or else operand 2.
  If,
  /// Repeats `body`. The operands are `Carried`.
  Loop,
  /// Is operand 0 at first, and then what operand 1 was in the last iteration.
  Carried,
  BreakUnless,
  ReturnUnless,
};

struct Node {
  Opcode op;
  unsigned width = 0;
  llvm::SmallVector<Id, 3> operands = {};
  uint64_t number = 0;
  bool hasNsw = false, hasNuw = false, isExact = false;
  std::vector<Id> body = {};
};

/// Says what is typical of a parameter.
enum class Role { Size, Total, Stride, InnerStride, Offset, Shift, Pointer };

struct Parameter {
  Role role;
  unsigned width;
};

/// A memref of i32. All but `isStrided` are positions of parameters.
struct View {
  bool isStrided;
  unsigned pointer, offset;
  llvm::SmallVector<unsigned, 4> sizes, strides;
};

struct Access {
  /// A position among the parameters.
  unsigned pointer;
  /// The bytes that each index steps over. It is empty for the view.
  llvm::SmallVector<uint64_t, 3> scales;
  bool isInBounds = true;
};

struct Program {
  std::vector<Node> nodes;
  std::vector<Id> body;
  std::vector<Parameter> parameters;
  std::vector<Access> accesses;
  std::optional<View> view;
  unsigned dimensions;
  bool hasUniformGroups;
  unsigned maxGroupSize;
  exec::Launch::Extent maxGroupCount;
};

/// Work-items store what they computed apart from one another, if the grid has
/// no more groups than this in any dimension, and groups no more work-items
/// than this in y and z.
inline constexpr unsigned maxDistinct = 4;

/// Some typical launch of the result has defined behaviour.
Program drawProgram(const Recipe &recipe, Random random, unsigned dimensions,
                    bool hasUniformGroups);

/// The bits of each parameter. `evaluate` chooses the pointers.
using Values = std::vector<llvm::APInt>;

struct WorkItem {
  exec::Launch::Extent groupId = {}, itemId = {};
};

/// Runs work-items of one launch with exact arithmetic.
class Evaluator {
public:
  /// `drawLoaded` gives the bits of memory when it is first read.
  Evaluator(const Program &program, Values values, const exec::Launch &launch,
            std::function<uint64_t()> drawLoaded);

  /// Returns what `item` stores, or none if its behaviour is undefined, it runs
  /// for long, or it strays far from where the first work-item went.
  std::optional<Memory> run(const WorkItem &item);

  Values values;
  Memory loaded;

private:
  enum class Flow { Next, Break, Return, Undefined };
  /// None is poison.
  using Result = std::optional<llvm::APInt>;

  Flow runAll(llvm::ArrayRef<Id> body);
  Flow runNode(Id id);
  Flow runLoop(const Node &loop);
  Flow runAccess(const Node &node, Result &result);
  bool settleView();
  std::optional<int64_t> getOffset(const Node &node);
  uint64_t getLeaf(const Node &node) const;

  const Program &program;
  const exec::Launch &launch;
  std::function<uint64_t()> drawLoaded;
  bool hasValidView;
  std::vector<bool> isPlaced;
  std::vector<Result> results;
  WorkItem current;
  Memory stored;
};

/// Where a parameter lies in a call.
struct Binding {
  unsigned argument = 0;
  uint64_t offset = 0;
};

/// Whether a few typical launches of `program` store anything.
bool isRunnable(const Program &program, Random random);

/// Draws one launch. `blank` has the junk between the parameters. Returns none
/// if no launch with defined behaviour was found.
std::optional<Case> drawCase(const Program &program,
                             llvm::ArrayRef<Binding> bindings,
                             const run::Call &blank, Random random,
                             GetGuard getGuard);

} // namespace kabi::property::indices

#endif // KABI_TEST_PROPERTY_INDEXPROGRAM_H
