//===- OpVerifiers.cpp - Constraints on the operations --------------------===//

#include "kabi/Dialect/Implicit.h"
#include "kabi/Dialect/KABIOps.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Support/Nesting.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace kabi;

static LogicalResult verifyPassthrough(KernelOp kernel, ArrayAttr entries) {
  for (Attribute entry : entries) {
    auto pair = dyn_cast<ArrayAttr>(entry);
    if (!isa<StringAttr>(entry) &&
        (!pair || pair.size() != 2 ||
         !llvm::all_of(pair, llvm::IsaPred<StringAttr>)))
      return kernel.emitOpError()
             << "passthrough holds strings and pairs of strings, not " << entry;
  }
  uint32_t bytes;
  if (std::optional<StringRef> text = getPassthrough(kernel, implicitBytesName);
      text && text->getAsInteger(0, bytes))
    return kernel.emitOpError() << implicitBytesName << " must be a number of "
                                << "bytes, not '" << *text << "'";
  return success();
}

static LogicalResult verifyGroupSize(KernelOp kernel, StringRef name) {
  Attribute value = kernel->getDiscardableAttr(name);
  auto sizes = dyn_cast_or_null<DenseI32ArrayAttr>(value);
  auto isSize = [](int32_t size) { return size > 0 && size <= maxGroupSize; };
  if (!value ||
      (sizes && sizes.size() == 3 && llvm::all_of(sizes.asArrayRef(), isSize) &&
       isSize(llvm::product_of(sizes.asArrayRef()))))
    return success();
  return kernel.emitOpError()
         << name << " must be three sizes of a group of at most "
         << maxGroupSize << " work-items, not " << value;
}

/// Checks the attributes that go to the lowered function.
static LogicalResult verifyFunctionAttributes(KernelOp kernel) {
  NamedAttrList attrs(kernel->getDiscardableAttrDictionary());
  for (StringRef name :
       {"arg_attrs", "CConv", "function_type", "linkage", "res_attrs"})
    if (attrs.get(name))
      return kernel.emitOpError() << "cannot have the attribute '" << name
                                  << "', which lowering sets";
  OperationName function(LLVM::LLVMFuncOp::getOperationName(),
                         kernel.getContext());
  if (failed(function.verifyInherentAttrs(
          attrs, [&] { return kernel.emitOpError(); })))
    return failure();
  auto entries = cast_or_null<ArrayAttr>(attrs.get(passthroughName));
  return failure(
      (entries && failed(verifyPassthrough(kernel, entries))) ||
      failed(verifyGroupSize(
          kernel, gpu::GPUDialect::KnownBlockSizeAttrHelper::getNameStr())) ||
      failed(verifyGroupSize(
          kernel,
          ROCDL::ROCDLDialect::ReqdWorkGroupSizeAttrHelper::getNameStr())));
}

LogicalResult kabi::verifySteps(Operation *kernel, ArrayAttr signature,
                                LayoutAttr layout) {
  StepsAttr table = getSteps(kernel);
  auto steps = table ? table.getSteps() : ArrayRef<plan::Step>();
  for (auto [index, step] : llvm::enumerate(steps))
    if (auto [argument, offset, unused] = step.operands;
        step.opcode == plan::Opcode::Argument &&
        (argument >= signature.size() ||
         !canHostRead(cast<ArgumentAttr>(signature[argument]), offset,
                      step.bits)))
      return kernel->emitOpError()
             << "has no integer of " << step.bits << " bits at offset "
             << offset << " of argument " << argument << " for step " << index;
  for (SlotAttr slot : layout ? layout.getSlots() : ArrayRef<SlotAttr>())
    if (std::optional<uint32_t> step = slot.getSource().step;
        step &&
        (*step >= steps.size() || steps[*step].bits > 8 * slot.getSize()))
      return kernel->emitOpError()
             << "has no step " << *step << " that fits in " << slot.getSize()
             << " bytes";
  return success();
}

LogicalResult KernelOp::verify() {
  if (getSymName().empty() || getSymName().contains('\0'))
    return emitOpError("needs a name that is not empty and has no NUL");
  auto emitError = [&] { return emitOpError(); };
  Signature signature(getSignature());
  if (failed(signature.verifyLimits(emitError)) ||
      failed(verifyFunctionAttributes(*this)) ||
      failed(verifySteps(*this, getSignature(), getLayoutAttr())))
    return failure();
  return getLayout() ? signature.verifyLayout(*getLayout(), emitError)
                     : success();
}

LogicalResult BodyOp::verify() {
  auto function = (*this)->getParentOfType<FunctionOpInterface>();
  if (!function ||
      (!isa<KernelOp>(*function) &&
       !function->hasAttr(KABIDialect::AbiAttrHelper::getNameStr())))
    return emitOpError("must be inside a kernel");
  if (find(function) != *this)
    return emitOpError("is not the only body of its kernel");
  if (getPaths() && getPaths()->size() != getNumOperands())
    return emitOpError("needs one of `paths` for each operand");
  SmallVector<unsigned> named(getGlobalRoots().value_or(ArrayRef<int32_t>()));
  for (ExtentAttr extent : getExtents())
    named.push_back(extent.getOperand());
  for (unsigned index : named)
    if (index >= getNumOperands() ||
        !isa<LLVM::LLVMPointerType>(getOperand(index).getType()))
      return emitOpError() << "has no pointer as operand " << int(index);
  return success();
}

LogicalResult BodyOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto unit = symbols.lookupNearestSymbolFrom<BitcodeOp>(*this, getUnitAttr());
  if (!unit || !unit.getBodies())
    return emitOpError() << getUnitAttr() << " is not a kabi.bitcode of bodies";
  return success();
}

LogicalResult BitcodeOp::verify() {
  if (!getData().starts_with("BC\xC0\xDE"))
    return emitOpError("does not hold LLVM bitcode");
  if (findDeepNesting(getData(), InputKind::LLVM))
    return emitError(DeepNesting::getMessage());
  return success();
}

//===----------------------------------------------------------------------===//
// Reads of arguments
//===----------------------------------------------------------------------===//

/// Returns the argument that `op` names, or null after an error.
template <typename OpT>
static ArgumentAttr verifySource(OpT op) {
  auto kernel = dyn_cast_or_null<KernelOp>(
      op->template getParentWithTrait<OpTrait::IsIsolatedFromAbove>());
  if (!kernel) {
    op.emitOpError("must be inside a kabi.kernel");
    return {};
  }
  if (op.getIndex() >= kernel.getSignature().size()) {
    op.emitOpError() << "reads argument " << op.getIndex()
                     << ", but the kernel has " << kernel.getSignature().size();
    return {};
  }
  return op.getSource();
}

template <typename OpT>
static LogicalResult verifyWholeArgument(OpT op, Type type, bool byRef) {
  ArgumentAttr source = verifySource(op);
  if (!source)
    return failure();
  if (source.getByRef() != byRef)
    return op.emitOpError()
           << "argument " << op.getIndex() << " is " << (byRef ? "not " : "")
           << "byref; read it with " << (byRef ? "kabi.arg" : "kabi.byref");
  if (source.getType() != type)
    return op.emitOpError() << "argument " << op.getIndex() << " has type "
                            << source.getType() << ", not " << type;
  return success();
}

LogicalResult ArgOp::verify() {
  return verifyWholeArgument(*this, getType(), /*byRef=*/false);
}

LogicalResult ByRefOp::verify() {
  for (Operation *user : getResult().getUsers()) {
    if (isa<FieldOp, AddressOp>(user))
      continue;
    InFlightDiagnostic error =
        emitOpError("can be used only by kabi.field and kabi.address");
    error.attachNote(user->getLoc()) << "it is used by " << user->getName();
    return error;
  }
  return verifyWholeArgument(*this, getType().getContents(), /*byRef=*/true);
}

/// Returns the type of the part that `op` selects, or null after an error.
template <typename OpT>
static Type verifyPath(OpT op) {
  auto fail = [](const InFlightDiagnostic &) { return Type(); };
  if (!op.getRef().template getDefiningOp<ByRefOp>())
    return fail(op.emitOpError("needs a reference straight from kabi.byref"));
  if (size_t(llvm::count(op.getPath(), ShapedType::kDynamic)) !=
      op.getIndices().size())
    return fail(op.emitOpError("needs one operand for each run-time index"));

  Type type = op.getRef().getType().getContents();
  if (llvm::Error error = tryGetTypeLayout(type).takeError())
    return fail(op.emitOpError(toString(std::move(error))));
  for (int64_t index : op.getPath()) {
    if (ShapedType::isDynamic(index)) {
      if (!isa<LLVM::LLVMArrayType>(type))
        return fail(op.emitOpError("only an array takes a run-time index, not ")
                    << type);
      index = 0;
    }
    if (uint64_t(index) >= getNumMembers(type))
      return fail(op.emitOpError()
                  << "index " << index << " is out of range for " << type);
    type = getMember(type, index).type;
  }
  return type;
}

LogicalResult FieldOp::verify() {
  Type field = verifyPath(*this);
  if (field && field != getType())
    return emitOpError() << "the field has type " << field << ", not "
                         << getType();
  return success(bool(field));
}

LogicalResult AddressOp::verify() { return success(bool(verifyPath(*this))); }

LogicalResult ReadOp::verify() {
  ArgumentAttr source = verifySource(*this);
  if (!source)
    return failure();
  llvm::Expected<const TypeLayout &> layout = tryGetTypeLayout(getType());
  if (!layout)
    return emitOpError(toString(layout.takeError()));
  uint64_t end = getOffset() + layout->getStoreSize();
  for (const Parameter &parameter : getParameters(source, getIndex()))
    if (getOffset() >= parameter.offsetInArgument &&
        end <= parameter.offsetInArgument + parameter.size)
      return success();
  return emitOpError() << "bytes " << getOffset() << " to " << end
                       << " are not within argument " << getIndex()
                       << ", or one field of its descriptor";
}

LogicalResult SpanOp::verify() {
  ArgumentAttr source = verifySource(*this);
  if (!source)
    return failure();
  if (isa<MemRefType>(source.getType()))
    return emitOpError("the descriptor of a memref has no address");
  if (getBegin() > getEnd() || getEnd() > source.getByteSize())
    return emitOpError() << "bytes " << getBegin() << " to " << getEnd()
                         << " are not within the " << source.getByteSize()
                         << " of argument " << getIndex();
  return success();
}

LogicalResult ExtendedOp::verify() {
  ArgumentAttr source = verifySource(*this);
  if (source && !isNarrowInteger(source))
    return emitOpError() << "argument " << getIndex()
                         << " is not an integer of at most 16 bits";
  return success(bool(source));
}

LogicalResult ComputedOp::verify() {
  auto kernel = dyn_cast_or_null<KernelOp>(
      (*this)->getParentWithTrait<OpTrait::IsIsolatedFromAbove>());
  if (!kernel)
    return emitOpError("must be inside a kabi.kernel");
  StepsAttr steps = getSteps(kernel);
  if (!steps || getStep() >= steps.getSteps().size() ||
      !getType().isInteger(steps.getSteps()[getStep()].bits))
    return emitOpError() << "needs a step " << getStep() << " of type "
                         << getType() << " in its kernel's kabi.steps";
  return success();
}

LogicalResult ImplicitOp::verify() {
  Type type = getImplicitType(getContext(), getField());
  if (getType() != type)
    return emitOpError() << stringifyImplicit(getField()) << " has type "
                         << type << ", not " << getType();
  return success();
}

//===----------------------------------------------------------------------===//
// LaunchOp
//===----------------------------------------------------------------------===//

LogicalResult LaunchOp::verify() {
  if ((*this)->getParentOfType<gpu::GPUModuleOp>())
    return emitOpError("is host code, and cannot be in a gpu.module");
  if (getBlocks().size() != 3 || getThreads().size() != 3 ||
      (!getClusters().empty() && getClusters().size() != 3))
    return emitOpError("needs a size for each of the three dimensions");
  auto sizes = llvm::concat<Value>(getClusters(), getBlocks(), getThreads());
  if (!llvm::all_equal(llvm::map_to_vector(
          sizes, [](Value size) { return size.getType(); })))
    return emitOpError("needs sizes that are all of one type");
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel = symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernel());
  if (!kernel)
    return emitOpError() << getKernel() << " is not a kabi.kernel";
  auto fail = [&](InFlightDiagnostic diagnostic) -> LogicalResult {
    diagnostic.attachNote(kernel.getLoc()) << "the kernel is defined here";
    return diagnostic;
  };
  // Kernels may be verified after their launches.
  auto signature = kernel.getSignatureAttr();
  if (!signature || !llvm::all_of(signature, llvm::IsaPred<ArgumentAttr>))
    return kernel.emitOpError("needs a signature");

  TypeRange types = getKernelOperands().getTypes();
  for (auto [index, argument] :
       llvm::enumerate(signature.getAsRange<ArgumentAttr>())) {
    if (types.empty())
      return fail(emitOpError() << "has no operand for argument " << index);
    Type given = types.front();
    auto fields = llvm::map_to_vector(
        getParameters(argument, index),
        [](const Parameter &parameter) { return parameter.type; });
    if (given == argument.getType() ||
        (argument.getByRef() && isa<LLVM::LLVMPointerType>(given)))
      types = types.drop_front();
    else if (llvm::equal(types.take_front(fields.size()), fields))
      types = types.drop_front(fields.size());
    else
      return fail(emitOpError() << "argument " << index << " has type "
                                << argument.getType() << ", not " << given);
  }
  if (!types.empty())
    return fail(emitOpError() << "has " << types.size()
                              << " more operands than the kernel takes");
  return success();
}
