//===- IRText.h - The outline of any version's LLVM IR ----------*- C++ -*-===//
//
// LLVM's grammar changes with each release, but how it spells names, strings,
// comments and brackets does not. That is enough to find the functions of a
// module, their statements, and each mention of a value.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LLVMIR_IRTEXT_H
#define KABI_LLVMIR_IRTEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <vector>

namespace kabi::text {

/// Each token points into the text, and its first character tells its kind.
using Tokens = llvm::ArrayRef<llvm::StringRef>;

/// Returns one spelling for all the ways to write a name such as `%"a"`.
std::string getName(llvm::StringRef token);

/// Whether a line ends between two tokens.
bool breaksLine(llvm::StringRef first, llvm::StringRef second);

/// Returns the text from the first of `tokens` to the last.
llvm::StringRef getExtent(Tokens tokens);

/// Returns `tokens` on one line, each as `respell` gives it.
std::string join(Tokens tokens,
                 llvm::function_ref<std::string(llvm::StringRef)> respell = {});

/// Splits at the commas outside brackets.
llvm::SmallVector<Tokens> splitList(Tokens tokens);

/// Splits into items such as `nounwind`, `memory(none)`, `"a"="b"` and `{ i8
/// }`.
llvm::SmallVector<Tokens> splitItems(Tokens tokens);

struct Statement {
  enum Kind { Instruction, Label, DebugRecord, Unknown };

  Kind kind;
  Tokens tokens;
  /// The value that it defines, if it names one.
  llvm::StringRef result;
  /// What follows `result =` and any `tail`. It begins with the opcode.
  Tokens operation;
};

struct Function {
  bool isKernel() const { return llvm::is_contained(head, "amdgpu_kernel"); }

  /// The parts of `define HEAD @NAME PARAMETERS TAIL BODY`, with brackets.
  Tokens head;
  llvm::StringRef name;
  Tokens parameters, tail, body;
  std::vector<Statement> statements;
};

struct Module {
  explicit Module(llvm::StringRef text);
  Module(const Module &) = delete;

  /// Returns the items of `tail`, with each attribute group's in its place.
  llvm::SmallVector<Tokens> getAttributes(Tokens tail) const;

  /// Returns the "triple" or the "datalayout", or nothing if there is none.
  llvm::StringRef getString(llvm::StringRef name) const {
    Tokens definition = definitions.lookup(name);
    return definition.empty() ? "" : definition.front().trim('"');
  }

  llvm::StringRef text;
  std::vector<llvm::StringRef> tokens;
  std::vector<Function> functions;
  /// What follows the `=` of each type, variable, attribute group and metadata
  /// node, by `getName`; and of "triple" and "datalayout".
  llvm::StringMap<Tokens> definitions;
  /// The `define` of a function that has no name or no end, if there is one.
  llvm::StringRef unfinished;
};

} // namespace kabi::text

#endif // KABI_LLVMIR_IRTEXT_H
