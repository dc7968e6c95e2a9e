//===- KABIOps.cpp - Syntax and builders of the operations ----------------===//

#include "kabi/Dialect/KABIOps.h"

#include "kabi/Dialect/Implicit.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Runtime/Plan.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kabi;

using Operands = SmallVectorImpl<OpAsmParser::UnresolvedOperand>;

static ParseResult parseVisibility(OpAsmParser &parser,
                                   StringAttr &visibility) {
  StringRef keyword;
  if (succeeded(parser.parseOptionalKeyword(&keyword,
                                            {"public", "private", "nested"})))
    visibility = parser.getBuilder().getStringAttr(keyword);
  return success();
}

static void printVisibility(OpAsmPrinter &printer, Operation *,
                            StringAttr visibility) {
  if (visibility)
    printer << ' ' << visibility.getValue();
}

static ParseResult parseSignature(OpAsmParser &parser, ArrayAttr &signature) {
  SmallVector<Attribute> arguments;
  auto parseArgument = [&] {
    return success(
        bool(arguments.emplace_back(ArgumentAttr::parseBare(parser))));
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren,
                                     parseArgument))
    return failure();
  signature = parser.getBuilder().getArrayAttr(arguments);
  return success();
}

static void printSignature(OpAsmPrinter &printer, Operation *,
                           ArrayAttr signature) {
  printer << '(';
  llvm::interleaveComma(
      signature.getAsRange<ArgumentAttr>(), printer,
      [&](ArgumentAttr argument) { argument.printBare(printer); });
  printer << ')';
}

static ParseResult parsePath(OpAsmParser &parser, Operands &indices,
                             SmallVectorImpl<Type> &types,
                             DenseI64ArrayAttr &path) {
  return parseDynamicIndexList(parser, indices, path, &types);
}

static void printPath(OpAsmPrinter &printer, Operation *op,
                      OperandRange indices, TypeRange types,
                      DenseI64ArrayAttr path) {
  printDynamicIndexList(printer, op, indices, path.asArrayRef(), types);
}

static ParseResult parseAsync(OpAsmParser &parser, Type &token) {
  if (succeeded(parser.parseOptionalKeyword("async")))
    token = gpu::AsyncTokenType::get(parser.getContext());
  return success();
}

static void printAsync(OpAsmPrinter &printer, Operation *, Type token) {
  if (token)
    printer << " async";
}

static ParseResult parseSizeType(OpAsmParser &parser, const Operands &clusters,
                                 const Operands &blocks,
                                 const Operands &threads,
                                 SmallVectorImpl<Type> &clusterTypes,
                                 SmallVectorImpl<Type> &blockTypes,
                                 SmallVectorImpl<Type> &threadTypes) {
  Type type;
  if (parser.parseType(type))
    return failure();
  clusterTypes.assign(clusters.size(), type);
  blockTypes.assign(blocks.size(), type);
  threadTypes.assign(threads.size(), type);
  return success();
}

static void printSizeType(OpAsmPrinter &printer, Operation *, OperandRange,
                          OperandRange, OperandRange, TypeRange,
                          TypeRange blockTypes, TypeRange) {
  printer << blockTypes.front();
}

static void nameAfterArgument(Operation *op, unsigned index,
                              OpAsmSetValueNameFn setName) {
  auto kernel = op->getParentOfType<KernelOp>();
  if (!kernel || index >= kernel.getSignature().size())
    return;
  StringAttr name = kernel.getSourceArgument(index).getName();
  if (name && !name.empty())
    setName(op->getResult(0), name);
}

#define GET_OP_CLASSES
#include "kabi/Dialect/KABIOps.cpp.inc"

void KernelOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     ArrayRef<Attribute> signature) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.setSymName(builder.getStringAttr(name));
  properties.setSignature(builder.getArrayAttr(signature));
  state.addRegion()->emplaceBlock();
}

/// Returns the value of `entry`, a flag or a pair, if it has that key.
static std::optional<StringRef> matchEntry(Attribute entry, StringRef key) {
  auto pair = dyn_cast<ArrayAttr>(entry);
  bool isPair = pair && pair.size() == 2 && isa<StringAttr>(pair[1]);
  auto name = dyn_cast<StringAttr>(isPair ? pair[0] : entry);
  if (!name || name != key)
    return std::nullopt;
  return isPair ? cast<StringAttr>(pair[1]).getValue() : "";
}

static ArrayRef<Attribute> getEntries(Operation *function) {
  auto entries = function->getAttrOfType<ArrayAttr>(passthroughName);
  return entries ? entries.getValue() : ArrayRef<Attribute>();
}

std::optional<StringRef> kabi::getPassthrough(Operation *function,
                                              StringRef key) {
  for (Attribute entry : getEntries(function))
    if (std::optional<StringRef> value = matchEntry(entry, key))
      return value;
  return std::nullopt;
}

void kabi::setPassthrough(Operation *function, StringRef key,
                          std::optional<StringRef> value) {
  Builder builder(function);
  auto entries = llvm::filter_to_vector(
      getEntries(function), [&](auto each) { return !matchEntry(each, key); });
  if (value)
    entries.push_back(value->empty() ? Attribute(builder.getStringAttr(key))
                                     : builder.getStrArrayAttr({key, *value}));
  function->setAttr(passthroughName, builder.getArrayAttr(entries));
}

Abi KernelOp::getMode() {
  return getAbi() ? *getAbi() : getTarget(*this).getAbi();
}

bool KernelOp::keepsLoadedPointersFlat() {
  auto keepFlat = getKABIDialect(*this).getKeepFlatAttrHelper();
  return keepFlat.isAttrPresent((*this)->getParentOp()) ||
         llvm::any_of(getSignature().getAsRange<ArgumentAttr>(),
                      [&](ArgumentAttr argument) {
                        return argument.lookup(keepFlat.getName());
                      });
}

bool kabi::hasUniformGroups(Operation *kernel) {
  if (auto uniform =
          kernel->getAttrOfType<BoolAttr>("rocdl.uniform_work_group_size"))
    return uniform.getValue();
  return getPassthrough(kernel, "uniform-work-group-size").value_or("true") ==
         "true";
}

ArrayRef<int32_t> KernelOp::getRequiredGroupSize() {
  for (StringRef name :
       {gpu::GPUDialect::KnownBlockSizeAttrHelper::getNameStr(),
        ROCDL::ROCDLDialect::ReqdWorkGroupSizeAttrHelper::getNameStr()})
    if (auto sizes = (*this)->getAttrOfType<DenseI32ArrayAttr>(name))
      return sizes;
  return {};
}

bool ReadOp::hasSourceAttrs() {
  ArgumentAttr source = getSource();
  // Accesses to a memref go through its aligned pointer.
  Parameter whole = getParameters(
      source,
      getIndex())[isa<MemRefType>(source.getType()) ? unsigned(AlignedField)
                                                    : 0];
  return !source.getByRef() && getOffset() == whole.offsetInArgument &&
         (getType() == whole.type || (isPointerIn(getType(), GlobalSpace) &&
                                      isPointerIn(whole.type, FlatSpace)));
}

void ImplicitOp::build(OpBuilder &builder, OperationState &state,
                       Implicit field) {
  build(builder, state, getImplicitType(builder.getContext(), field), field);
}

void ImplicitOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), stringifyImplicit(getField()));
}

BodyOp BodyOp::find(Operation *kernel) {
  BodyOp found;
  kernel->walk([&](BodyOp body) { found = body; });
  return found;
}

bool BodyOp::isAlone() {
  auto computesOperands = [&](Operation &op) {
    return llvm::TypeSwitch<Operation *, bool>(&op)
        .Case<BodyOp, LLVM::AllocaOp>([](auto) { return true; })
        .Case([&](LLVM::LoadOp load) {
          return isPointerIn(load.getAddr().getType(), ConstantSpace);
        })
        .Case([&](LLVM::MemcpyOp copy) {
          return copy.getDst().getDefiningOp<LLVM::AllocaOp>() &&
                 isPointerIn(copy.getSrc().getType(), ConstantSpace);
        })
        .Case([](LLVM::CallIntrinsicOp call) {
          return getImplicitOfIntrinsic(call.getIntrin()).has_value();
        })
        // The ids of work-items have no effect, but must be asked for.
        .Default([](Operation *other) {
          return isMemoryEffectFree(other) &&
                 isa<KABIDialect, LLVM::LLVMDialect>(other->getDialect());
        });
  };
  Block *block = (*this)->getBlock();
  return isa<FunctionOpInterface>(block->getParentOp()) &&
         block->getParent()->hasOneBlock() &&
         isa<ReturnOp, LLVM::ReturnOp>((*this)->getNextNode()) &&
         llvm::all_of(block->without_terminator(), computesOperands);
}
