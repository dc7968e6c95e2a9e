//===- Agreement.cpp - What all launches of a kernel pass -----------------===//

#include "kabi/Transforms/Launch/Agreement.h"

#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

#include <map>

using namespace mlir;
using namespace kabi;

/// Returns the bits of a scalar or vector constant, if it has `width` of them.
static std::optional<APInt> getBits(Attribute constant, unsigned width) {
  APInt bits;
  if (auto integer = dyn_cast<IntegerAttr>(constant)) {
    bits = integer.getValue();
    // llvm.mlir.constant takes an index for an integer of any width.
    if (integer.getType().isIndex())
      bits = bits.sextOrTrunc(width);
  } else if (auto real = dyn_cast<FloatAttr>(constant)) {
    bits = real.getValue().bitcastToAPInt();
  } else if (auto elements = dyn_cast<DenseElementsAttr>(constant);
             elements && elements.getElementType().isIntOrFloat()) {
    unsigned step = elements.getElementType().getIntOrFloatBitWidth();
    if (step * elements.size() != width)
      return std::nullopt;
    bits = APInt::getZero(width);
    for (auto [i, element] : llvm::enumerate(elements.getValues<Attribute>()))
      bits.insertBits(*getBits(element, step), i * step);
  } else {
    return std::nullopt;
  }
  return bits.getBitWidth() == width ? std::optional(bits) : std::nullopt;
}

/// Returns a constant for the parameter, or else the earliest value that it
/// comes from.
static OpFoldResult resolve(ParameterSource source, Type type) {
  Value value = source.operand;
  Builder builder(type.getContext());
  while (source.field) {
    auto memref = cast<MemRefType>(value.getType());
    int64_t known = memref.isStrided()
                        ? getStaticDescriptor(memref)[*source.field]
                        : ShapedType::kDynamic;
    if (ShapedType::isStatic(known))
      return builder.getI64IntegerAttr(known);
    auto cast = value.getDefiningOp<memref::CastOp>();
    if (!cast || !isa<MemRefType>(cast.getSource().getType()))
      return value;
    value = cast.getSource();
  }

  Attribute constant;
  if (source.isAddress || !matchPattern(value, m_Constant(&constant)))
    return value;
  if (isa<LLVM::ZeroAttr>(constant))
    return constant;
  // The elements of an aggregate may have padding between them.
  if (isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type))
    return value;
  unsigned width = getTypeLayout(type).bits;
  if (std::optional<APInt> bits = getBits(constant, width))
    return builder.getIntegerAttr(builder.getIntegerType(width), *bits);
  return value;
}

Agreement::Agreement(KernelOp kernel, ArrayRef<LaunchOp> launches)
    : signature(kernel.getSignature()) {
  auto sources = llvm::map_to_vector(launches, [&](LaunchOp launch) {
    return getParameterSources(launch, kernel);
  });
  /// What each launch passes for a parameter, and which part of that it takes.
  using Column = std::vector<std::pair<void *, int>>;
  struct Group {
    unsigned first = 0;
    DenseMap<Attribute, unsigned> firstByAttributes;
  };
  std::map<std::pair<const void *, Column>, Group> groups;

  for (auto [index, parameter] : llvm::enumerate(signature.getParameters())) {
    ParameterFact &fact = facts.emplace_back();
    // The runtime takes an LDS pointer as a size, and passes an address.
    if (isPointerIn(parameter.type, LocalSpace) || !parameter.size)
      continue;
    Column column;
    OpFoldResult passed;
    for (ArrayRef<ParameterSource> launch : sources) {
      const ParameterSource &source = launch[index];
      passed = resolve(source, parameter.type);
      int part = source.isAddress ? -1 : source.field.value_or(0);
      column.emplace_back(passed.getOpaqueValue(),
                          isa<Attribute>(passed) ? 0 : part);
    }
    if (isa<Attribute>(passed) && llvm::all_equal(column)) {
      fact.constant = cast<Attribute>(passed);
      continue;
    }

    // Attributes of a number speak of its value, and so hold for both.
    Attribute attributes =
        parameter.type.isIntOrFloat()
            ? Attribute()
            : signature.getArgument(parameter.argument).getAttrs();
    Group &group =
        groups[{parameter.type.getAsOpaquePointer(), std::move(column)}];
    if (group.firstByAttributes.empty())
      group.first = index;
    auto [twin, isNew] = group.firstByAttributes.try_emplace(attributes, index);
    if (!isNew)
      fact.sameAs = twin->second;
    else if (group.first != index)
      fact.conflictsWith = group.first;
  }
}
