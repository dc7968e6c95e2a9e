//===- StandIn.cpp - What can be read of a foreign function ---------------===//
//
// LLVM's parser decides which statements are understood. Any other keeps whole
// each value that it mentions.
//
//===----------------------------------------------------------------------===//

#include "StandIn.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Backend.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace kabi;
using text::Statement;
using text::Tokens;

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

void StandIn::printPreamble(raw_ostream &os, const ForeignModule &module,
                            ArrayRef<StandIn> standIns) {
  os << formatv(R"(target datalayout = "{0}" declare void {1}(...) )",
                getAMDGPUDataLayout().getStringRepresentation(), needName)
     << formatv(
            R"(!0 = !{{i32 1, !"{0}", i32 {1}} !llvm.module.flags = !{{!0})",
            codeObjectVersionName, 100 * module.format.codeObjectVersion)
     << " !" << optimizedName << " = !{} ";
  if (module.format.hasPrintfFormats)
    os << "!llvm.printf.fmts = !{} ";

  StringSet<> printed;
  SmallVector<std::string> types;
  for (const StandIn &standIn : standIns)
    append_range(types, standIn.types);
  while (!types.empty()) {
    std::string type = types.pop_back_val(), name = text::getName(type);
    if (!module.isType(name) || !printed.insert(name).second)
      continue;
    Tokens definition = module.definitions.lookup(name);
    os << type << " = " << text::join(definition) << ' ';
    for (StringRef token : definition)
      if (token.starts_with("%"))
        types.push_back(token.str());
  }
}

SmallVector<uint64_t> StandIn::print(raw_ostream &os,
                                     StringRef attributes) const {
  if (function->isKernel())
    os << "define amdgpu_kernel void " << function->name << '(';
  else
    os << "define void @callee(";
  ListSeparator comma;
  for (const Value &value : values)
    if (!value.statement)
      os << comma << value.text;
  os << ") " << attributes << " { kabi.entry: ";
  SmallVector<uint64_t> ends;
  for (const Value &value : values)
    if (value.statement)
      ends.push_back((os << value.text << ' ').tell());
  for (unsigned index : needed)
    os << formatv("call void (...) {0}({1} {2}) ", needName, values[index].type,
                  values[index].name);
  os << "ret void } ";
  return ends;
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {
class Reader {
public:
  Reader(const ForeignModule &module, const text::Function &function)
      : module(module), result{&function} {}

  mlir::FailureOr<StandIn> read();

private:
  LogicalResult readParameter(Tokens tokens);
  std::optional<std::string> respell(const Statement &statement) const;
  void chooseStatements();
  void add(StandIn::Value value, Tokens source);
  std::unique_ptr<Module> parse();
  bool hasSameLayout(Type *type) const;
  bool belongs(Instruction &instruction) const;

  const ForeignModule &module;
  StandIn result;
  LLVMContext context;
  /// These are copies, since each caches the structs of `context` by address.
  DataLayout ours = getAMDGPUDataLayout(), theirs = module.dataLayout;
  size_t numParameters = 0;
  /// The positions of the values, by name.
  StringMap<unsigned> indices;
  DenseSet<const Statement *> refused;
};
} // namespace

void Reader::add(StandIn::Value value, Tokens source) {
  for (StringRef token : source)
    if (token.starts_with("%") && module.isType(text::getName(token)))
      result.types.push_back(token.str());
  indices[text::getName(value.name)] = result.values.size();
  result.values.push_back(std::move(value));
}

/// The attributes that a source signature records. The others only add facts.
static bool isRecorded(StringRef word) {
  return word.trim('"') == keepFlatName ||
         is_contained({"align", "byref", "dereferenceable",
                       "dereferenceable_or_null", "noalias", "nonnull",
                       "readnone", "readonly", "signext", "writeonly",
                       "zeroext"},
                      word);
}

LogicalResult Reader::readParameter(Tokens tokens) {
  std::string name = "%" + std::to_string(result.entryNumber);
  if (tokens.size() > 1 && tokens.back().starts_with("%"))
    name = tokens.consume_back().str();
  if (unsigned number; !StringRef(name).drop_front().getAsInteger(10, number))
    result.entryNumber = number + 1;

  SmallVector<Tokens> items = text::splitItems(tokens);
  std::string type = text::join(items.front()), attributes;
  for (auto [previous, item] : zip(items, drop_begin(items))) {
    char first = item.front().front();
    // An attribute is a word or a string, or else the number of an `align`.
    if (item.front() == "addrspace" || (!isAlnum(first) && first != '"')) {
      type += " " + text::join(item);
    } else if (isRecorded(item.front()) || previous.front() == "align") {
      attributes += " " + text::join(item);
    } else {
      // An attribute that names a type may pass that type in the segment.
      SMDiagnostic error;
      if (item.front() == "\"amdgpu-hidden-argument\"" ||
          (item.size() > 3 &&
           parseType(text::join(item.drop_front(2).drop_back()), error,
                     Module("", context))))
        return module.emitError(item.front())
               << "cannot tell how a parameter with " << text::join(item)
               << " is passed";
    }
  }
  add({name, type, type + attributes + " " + name}, tokens);
  return success();
}

/// Returns the pointer to implicit arguments that `statement` just asks for.
static std::optional<Implicit> matchPointer(Tokens operation) {
  const StringRef *callee =
      find_if(operation, [](StringRef token) { return token[0] == '@'; });
  if (operation.front() != "call" || callee == operation.end() ||
      !StringRef(text::join({operation.begin(), callee}))
           .ends_with(" ptr addrspace(4)") ||
      any_of(operation, [](StringRef token) { return token[0] == '%'; }))
    return std::nullopt;
  Tokens rest(callee + 1, operation.end());
  if (!rest.empty() && rest.back().starts_with("#"))
    rest = rest.drop_back();
  std::optional<Implicit> field =
      getImplicitOfIntrinsic(text::getName(*callee).substr(1));
  if (text::join(rest) != "()" ||
      (field != Implicit::BlockPtr && field != Implicit::DispatchPtr))
    return std::nullopt;
  return field;
}

/// Returns `statement` without its metadata, if it may become a value.
std::optional<std::string> Reader::respell(const Statement &statement) const {
  if (statement.result.empty() || refused.contains(&statement) ||
      indices.contains(text::getName(statement.result)) ||
      !is_contained({"addrspacecast", "and", "ashr", "bitcast", "call",
                     "extractelement", "extractvalue", "getelementptr", "load",
                     "lshr", "sext", "trunc", "zext"},
                    statement.operation.front()))
    return std::nullopt;
  Tokens operation = statement.operation;
  for (Tokens part : reverse(text::splitList(operation))) {
    if (!part.front().starts_with("!") || text::splitItems(part).size() != 2)
      break;
    operation = operation.drop_back(part.size() + 1);
  }

  if (std::optional<Implicit> field = matchPointer(operation))
    return formatv("{0} = call dereferenceable({1}) ptr addrspace(4) @{2}()",
                   statement.result, field == Implicit::BlockPtr ? 256 : 64,
                   *getIntrinsicName(*field));
  bool hasValue = false;
  for (StringRef token : operation) {
    if (token.starts_with("@") || token.starts_with("!"))
      return std::nullopt;
    if (!token.starts_with("%"))
      continue;
    std::string name = text::getName(token);
    if (indices.contains(name))
      hasValue = true;
    else if (!module.isType(name))
      return std::nullopt;
  }
  if (!hasValue || operation.front() == "call")
    return std::nullopt;
  return statement.result.str() + " = " + text::join(operation);
}

/// Whether two statements may be one, in syntax that is not understood.
static bool mayBeOne(const Statement &first, const Statement &second) {
  auto isFragment = [](const Statement &statement) {
    return statement.kind == Statement::Unknown && statement.result.empty();
  };
  return isFragment(first) || isFragment(second) ||
         (first.kind == Statement::Unknown &&
          !text::breaksLine(first.tokens.back(), second.tokens.front()));
}

void Reader::chooseStatements() {
  for (const StandIn::Value &value : drop_begin(result.values, numParameters))
    indices.erase(text::getName(value.name));
  result.values.resize(numParameters);
  result.body.clear();
  ArrayRef<Statement> statements = result.function->statements;
  for (auto [index, statement] : enumerate(statements)) {
    bool isWhole = (!index || !mayBeOne(statements[index - 1], statement)) &&
                   (index + 1 == statements.size() ||
                    !mayBeOne(statement, statements[index + 1]));
    if (std::optional<std::string> text = respell(statement); text && isWhole)
      add({statement.result.str(), "", *text, &statement}, statement.operation);
    else if (statement.kind == Statement::Instruction ||
             statement.kind == Statement::Unknown)
      result.body.push_back(&statement);
  }
}

/// Gives up the statements that LLVM 22 refuses: one by one, and soon all.
std::unique_ptr<Module> Reader::parse() {
  constexpr unsigned maxAttempts = 8;
  size_t numTypes = result.types.size();
  for (unsigned attempt = 1;; ++attempt) {
    result.types.resize(numTypes);
    chooseStatements();
    std::string source;
    raw_string_ostream os(source);
    StandIn::printPreamble(os, module, result);
    SmallVector<uint64_t> ends = result.print(os);
    SMDiagnostic error;
    std::unique_ptr<Module> parsed =
        parseAssemblyString(source, error, context);
    if (parsed && parsed->getInstructionCount() == ends.size() + 1)
      return parsed;
    if (ends.empty()) {
      module.emitError(result.function->name)
          << "cannot read the signature of " << result.function->name << ": "
          << error.getMessage();
      return nullptr;
    }
    const uint64_t *end =
        parsed ? ends.end()
               : upper_bound(ends, uint64_t(error.getLoc().getPointer() -
                                            source.data()));
    ArrayRef culprits = ArrayRef(result.values).drop_front(numParameters);
    if (attempt < maxAttempts && end != ends.end())
      culprits = culprits.slice(end - ends.begin(), 1);
    for (const StandIn::Value &value : culprits)
      refused.insert(value.statement);
  }
}

bool Reader::hasSameLayout(Type *root) const {
  SmallSetVector<Type *, 8> types;
  types.insert(root);
  for (size_t i = 0; i < types.size(); ++i) {
    Type *type = types[i];
    if (type->isSized() &&
        (ours.getTypeAllocSize(type) != theirs.getTypeAllocSize(type) ||
         ours.getABITypeAlign(type) != theirs.getABITypeAlign(type)))
      return false;
    types.insert_range(type->subtypes());
  }
  return true;
}

/// Whether `instruction` shows which bytes are needed, and may run first. Other
/// arithmetic stays where its compiler put it.
bool Reader::belongs(Instruction &instruction) const {
  if (isa<CallInst>(instruction))
    return true;
  Value *operand = instruction.getOperand(0);
  auto isInDispatch = [&] {
    Value *base = getUnderlyingObject(operand, /*MaxLookup=*/0);
    auto *argument = dyn_cast<Argument>(base);
    return argument ? argument->hasByRefAttr() : isa<CallInst>(base);
  };
  Type *type = instruction.getType();
  if (type->isAggregateType() ||
      !all_of(drop_begin(instruction.operands()), IsaPred<ConstantInt>))
    return false;
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return load->isSimple() && isInDispatch() && hasSameLayout(type) &&
           isDereferenceablePointer(operand, type, ours, load);
  if (auto *step = dyn_cast<GetElementPtrInst>(&instruction))
    return isInDispatch() && hasSameLayout(step->getSourceElementType());
  if (isa<AddrSpaceCastInst>(instruction))
    return isInDispatch();
  return !isa<SExtInst, ZExtInst>(instruction) ||
         operand->getType()->getScalarSizeInBits() < 32;
}

mlir::FailureOr<StandIn> Reader::read() {
  const text::Function &function = *result.function;
  if (function.isKernel())
    for (Tokens parameter :
         text::splitList(function.parameters.drop_front().drop_back()))
      if (failed(readParameter(parameter)))
        return failure();
  numParameters = result.values.size();
  std::unique_ptr<Module> parsed = parse();
  if (!parsed)
    return failure();

  Function &probe = *find_if(
      *parsed, [](const Function &each) { return !each.isDeclaration(); });
  for (auto [parameter, value] : zip(probe.args(), result.values)) {
    Type *type = parameter.hasByRefAttr() ? parameter.getParamByRefType()
                                          : parameter.getType();
    if (!hasSameLayout(type))
      return module.emitError(function.name)
             << "the data layout gives parameter " << value.name
             << " another size or alignment than LLVM 22 does";
    value.isAggregate = parameter.getType()->isAggregateType();
    if (!value.isAggregate)
      value.type = to_string(*parameter.getType());
  }
  DenseMap<const Statement *, Instruction *> instructions;
  for (auto [instruction, value] :
       zip(probe.front(), drop_begin(result.values, numParameters))) {
    instructions[value.statement] = &instruction;
    if (!belongs(instruction))
      refused.insert(value.statement);
  }
  // What depends on a refused statement goes with it.
  chooseStatements();
  for (StandIn::Value &value : drop_begin(result.values, numParameters)) {
    Instruction *instruction = instructions.at(value.statement);
    value.type = to_string(*instruction->getType());
    if (auto *call = dyn_cast<CallInst>(instruction))
      result.pointers |=
          toUses(*getImplicitOfIntrinsic(call->getCalledFunction()->getName()));
  }

  // What looks like a result may be an operand, as in `%a == %b`.
  for (const Statement *statement : result.body)
    for (StringRef token : statement->tokens)
      if (token.starts_with("%"))
        if (auto found = indices.find(text::getName(token));
            found != indices.end())
          result.needed.insert(found->second);
  return std::move(result);
}

mlir::FailureOr<StandIn> StandIn::make(const ForeignModule &module,
                                       const text::Function &function) {
  return Reader(module, function).read();
}
