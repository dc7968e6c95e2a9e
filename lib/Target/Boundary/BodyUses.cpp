//===- BodyUses.cpp - What a foreign body needs from its dispatch ---------===//

#include "StandIn.h"

#include "kabi/Target/LLVMUses.h"
#include "kabi/Transforms/Analysis/Uses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/LLLexer.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace kabi;
using text::Statement;
using text::Tokens;

namespace {
/// Asks LLVM's lexer which words it knows.
class Vocabulary {
public:
  bool knows(StringRef token);

private:
  LLVMContext context;
  /// Later releases spell some floats with these.
  StringMap<bool> words = {
      {"inf", true}, {"nan", true}, {"qnan", true}, {"snan", true}};
};

/// What the statements that are not in a stand-in show.
struct Scan {
  Scan(const ForeignModule &module, const StandIn &standIn);
  void addIntrinsic(StringRef name, BlockFormat format);

  Uses uses = Uses::None;
  /// Whether they call a function, or do something that LLVM 22 does not know.
  bool isOpaque = false;
};
} // namespace

bool Vocabulary::knows(StringRef token) {
  if (!isAlpha(token.front()) || token.starts_with("f0x"))
    return true;
  auto [entry, isNew] = words.try_emplace(token);
  if (isNew) {
    // The key ends in the null that the lexer needs.
    SourceMgr sources;
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(entry->getKey()), {});
    SMDiagnostic error;
    LLLexer lexer(entry->getKey(), sources, error, context);
    entry->second = lexer.Lex() != lltok::Error && lexer.Lex() == lltok::Eof;
  }
  return entry->second;
}

void Scan::addIntrinsic(StringRef name, BlockFormat format) {
  std::optional<Implicit> field = getImplicitOfIntrinsic(name);
  if (field == Implicit::BlockPtr || field == Implicit::DispatchPtr) {
    uses |= getUsesOfBytes(*field, ConstantRange::getFull(64), format);
    return;
  }
  uses |= getIntrinsicUses(name);
  if (Intrinsic::lookupIntrinsicID(name))
    return;
  isOpaque = true;
  // No attribute tells of a new way to reach the segment.
  if (name.contains("kernarg") || name.contains("implicitarg") ||
      name.contains("dispatch"))
    uses |= Uses::SegmentPtr;
}

Scan::Scan(const ForeignModule &module, const StandIn &standIn) {
  // Whether each variable that has been seen is in LDS, and has no size.
  StringMap<Uses> variables;
  auto getVariableUses = [&](StringRef name) {
    auto [entry, isNew] = variables.try_emplace(name, Uses::None);
    std::string definition =
        isNew ? text::join(module.definitions.lookup(name).take_front(32)) : "";
    if (StringRef(definition).contains("addrspace(3)"))
      entry->second =
          (standIn.function->isKernel() ? Uses::None : Uses::LdsKernelId) |
          (StringRef(definition).contains("[0 x") ? Uses::DynamicLds
                                                  : Uses::None);
    return entry->second;
  };

  Vocabulary vocabulary;
  for (const Statement *statement : standIn.body) {
    Tokens operation = statement->operation;
    bool hasKnownCallee = is_contained(operation, "asm");
    for (auto [index, token] : enumerate(operation)) {
      if (!token.starts_with("@"))
        continue;
      std::string name = text::getName(token);
      if (!StringRef(name).starts_with("@llvm.")) {
        uses |= getVariableUses(name);
        continue;
      }
      addIntrinsic(StringRef(name).drop_front(), module.format);
      hasKnownCallee |= operation.drop_front(index + 1).take_front() ==
                        ArrayRef<StringRef>("(");
    }
    if (operation.front() == "alloca")
      uses |= Uses::Stack;
    isOpaque |=
        statement->kind == Statement::Unknown ||
        !all_of(operation,
                [&](StringRef token) { return vocabulary.knows(token); }) ||
        (is_contained({"call", "callbr", "invoke"}, operation.front()) &&
         !hasKnownCallee);
  }
}

Uses kabi::getCalleeUses(const ForeignModule &module, LLVMContext &context) {
  Uses uses = Uses::None;
  for (const text::Function &function : module.functions) {
    if (function.isKernel())
      continue;
    // Without parameters there is nothing to refuse.
    StandIn callee = *StandIn::make(module, function);
    uses |= Scan(module, callee).uses;
    if (callee.values.empty())
      continue;
    std::string source;
    raw_string_ostream os(source);
    StandIn::printPreamble(os, module, callee);
    callee.print(os);
    SMDiagnostic error;
    std::unique_ptr<Module> parsed =
        parseAssemblyString(source, error, context);
    UseSummarizer summarizer(*parsed);
    for (Function &each : *parsed)
      uses |= summarizer.summarize(each);
  }
  return uses;
}

/// The optimiser that wrote the IR understood all of it, and its backend goes
/// by the same attributes. So each that is missing stands for a use, unless the
/// stand-in has the pointer in question and nothing else can ask for it.
static Uses getUnseenUses(const ForeignModule &module, const StandIn &kernel,
                          bool isOpaque, Uses calleeUses) {
  SmallVector<Tokens> attributes = module.getAttributes(kernel.function->tail);
  Uses uses = isOpaque ? calleeUses : Uses::None, claimed = Uses::None;
  Uses missing = Uses::None;
  for (const AbsenceAttribute &absence : getAbsenceAttributes()) {
    Uses use = hasAny(absence.uses, Uses::StockBlock) ? Uses::StockBlock
               : hasAny(absence.uses, Uses::DispatchPtr)
                   ? Uses::DispatchPtr
                   : absence.uses & ~Uses::BlockPtr;
    bool isClaimed = any_of(attributes, [&](Tokens attribute) {
      return attribute.front().trim('"') == absence.name;
    });
    (isClaimed ? claimed : missing) |= use;
  }
  // No optimiser has looked, so the statements are all that there is to go by.
  if (claimed == Uses::None)
    return isOpaque ? uses | unknownUses : Uses::FlatScratch;
  Uses explained = isOpaque ? Uses::None : kernel.pointers;
  if (hasAny(explained, Uses::BlockPtr))
    explained |= Uses::StockBlock;
  uses |= missing & ~explained;
  return hasAny(claimed, Uses::StockBlock)
             ? uses & ~(hiddenFieldUses | stockBlockUses)
             : uses;
}

Uses kabi::getBodyUses(const ForeignModule &module, const StandIn &kernel,
                       Uses calleeUses) {
  Scan scan(module, kernel);
  Uses uses =
      scan.uses | getUnseenUses(module, kernel, scan.isOpaque, calleeUses);
  // A read that is not in the stand-in cannot be pointed elsewhere.
  if (hasAny(uses, hiddenFieldUses))
    uses |= Uses::StockBlock;
  unsigned version = module.format.codeObjectVersion;
  if (module.format.hasPrintfFormats && hasAny(uses, stockBlockUses))
    uses = (version < 5 ? uses & ~Uses::HostcallBuffer : uses) |
           Uses::PrintfBuffer;
  for (Implicit field : getHiddenFields(uses))
    if (!getStockOffset(field, version))
      uses &= ~toUses(field);
  return uses;
}
