//===- KABIOps.cpp - Syntax and builders of the operations ----------------===//

#include "kabi/Dialect/KABIOps.h"

#include "kabi/Dialect/Implicit.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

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

std::optional<StringRef> KernelOp::getPassthrough(StringRef key) {
  auto entries = (*this)->getAttrOfType<ArrayAttr>(passthroughName);
  for (Attribute entry : entries ? entries.getValue() : ArrayRef<Attribute>()) {
    if (auto flag = dyn_cast<StringAttr>(entry); flag && flag == key)
      return "";
    auto pair = dyn_cast<ArrayAttr>(entry);
    if (!pair || pair.size() != 2)
      continue;
    auto name = dyn_cast<StringAttr>(pair[0]);
    auto value = dyn_cast<StringAttr>(pair[1]);
    if (name && value && name == key)
      return value.getValue();
  }
  return std::nullopt;
}

Abi kabi::getAbi(KernelOp kernel) {
  // The loader, and OpenMP's runtime, pass stock bytes whatever the metadata
  // is.
  if (kernel.getPassthrough("device-init") ||
      kernel.getPassthrough("device-fini") ||
      kernel.getSymName().starts_with("__omp_offloading_"))
    return Abi::Preserve;
  if (std::optional<StringRef> own = kernel.getPassthrough(kernelAbiName))
    return *symbolizeAbi(*own);
  return getTarget(kernel).getAbi();
}

bool KernelOp::hasUniformGroups() {
  if (auto uniform =
          (*this)->getAttrOfType<BoolAttr>("rocdl.uniform_work_group_size"))
    return uniform.getValue();
  return getPassthrough("uniform-work-group-size").value_or("true") == "true";
}

ArrayRef<int32_t> KernelOp::getRequiredGroupSize() {
  for (StringRef name :
       {gpu::GPUDialect::KnownBlockSizeAttrHelper::getNameStr(),
        ROCDL::ROCDLDialect::ReqdWorkGroupSizeAttrHelper::getNameStr()})
    if (auto sizes = (*this)->getAttrOfType<DenseI32ArrayAttr>(name))
      return sizes;
  return {};
}

void ImplicitOp::build(OpBuilder &builder, OperationState &state,
                       Implicit field) {
  build(builder, state, getImplicitType(builder.getContext(), field), field);
}

void ImplicitOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), stringifyImplicit(getField()));
}
