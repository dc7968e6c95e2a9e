//===- Types.cpp - What a host must know of a type ------------------------===//

#include "Session.h"
#include "kabi/Dialect/KABIDialect.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Support/Guard.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::capi;
using llvm::Expected;
namespace json = llvm::json;

static json::Value describeStatic(int64_t value) {
  return ShapedType::isDynamic(value) ? json::Value(nullptr) : value;
}

static StringRef getKind(Type type) {
  if (type.isInteger(1))
    return "bool";
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.isSigned()     ? "signed"
           : integer.isUnsigned() ? "unsigned"
                                  : "integer";
  return type.isIndex()                     ? "integer"
         : isa<FloatType>(type)             ? "float"
         : isa<ComplexType>(type)           ? "complex"
         : isa<VectorType>(type)            ? "vector"
         : isa<LLVM::LLVMArrayType>(type)   ? "array"
         : isa<LLVM::LLVMStructType>(type)  ? "struct"
         : isa<LLVM::LLVMPointerType>(type) ? "pointer"
         : isa<MemRefType>(type)            ? "memref"
                                            : "other";
}

static Type getElementType(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return shaped.getElementType();
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType();
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  return array ? array.getElementType() : nullptr;
}

static Expected<json::Object> describe(Type type) {
  Expected<const TypeLayout &> layout = tryGetTypeLayout(type);
  if (!layout)
    return layout.takeError();
  json::Object facts{{"kind", getKind(type)}};
  if (isa<FloatType>(type))
    facts["format"] = llvm::to_string(type);
  if (auto shaped = dyn_cast<ShapedType>(type))
    facts["shape"] =
        json::Array(llvm::map_range(shaped.getShape(), describeStatic));
  if (auto memref = dyn_cast<MemRefType>(type)) {
    auto [strides, offset] = memref.getStridesAndOffset();
    facts["strides"] = json::Array(llvm::map_range(strides, describeStatic));
    facts["offset"] = describeStatic(offset);
    facts["dense"] = memref.getLayout().isIdentity();
  } else {
    facts["size"] = layout->size;
    facts["align"] = layout->align;
    facts["bits"] = layout->bits;
  }
  if (isa<LLVM::LLVMStructType>(type))
    facts["offsets"] = json::Array(layout->fieldOffsets);
  if (Type element = getElementType(type)) {
    // A memref can be passed even if its elements cannot.
    facts["element"] = llvm::expectedToOptional(describe(element))
                           .value_or(json::Object{{"kind", "other"}});
  }
  return facts;
}

static LogicalResult describe(StringRef spelling, MLIRContext &context,
                              KabiResult &result) {
  if (findDeepNesting(spelling, InputKind::Mlir))
    return result.fail(DeepNesting::getMessage());
  context.loadDialect<KABIDialect>();
  Type type = parseType(spelling, &context);
  if (!type)
    return failure();
  Expected<json::Object> facts = describe(type);
  if (!facts)
    return result.check(facts.takeError());
  result.data = llvm::to_string(json::Value(std::move(*facts)));
  return success();
}

KabiResult *kabiDescribeType(const char *type) {
  Context context;
  return runSession(
      context, {}, [&](const CompileOptions &, KabiResult &result) {
        return runGuarded(UnknownLoc::get(&context), "MLIR's reader",
                          [&] { return describe(type, context, result); });
      });
}
