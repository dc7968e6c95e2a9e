//===- SourceSignature.cpp - LLVM parameters as kabi arguments ------------===//

#include "SourceSignature.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace kabi;
using LLVM::LLVMDialect;

Type TypeImporter::import(llvm::Type *type, unsigned depth) {
  if (depth > maxTypeNesting) {
    tooDeep = true;
    return {};
  }
  if (Type result = known.lookup(type))
    return result;
  Type result = importNew(type, depth);
  return known[type] = result;
}

Type TypeImporter::importNew(llvm::Type *type, unsigned depth) {
  SmallVector<Type> members;
  for (llvm::Type *member : type->subtypes())
    if (!members.emplace_back(import(member, depth + 1)))
      return {};
  Builder builder(context);
  switch (type->getTypeID()) {
  case llvm::Type::IntegerTyID:
    return builder.getIntegerType(type->getIntegerBitWidth());
  case llvm::Type::HalfTyID:
    return builder.getF16Type();
  case llvm::Type::BFloatTyID:
    return builder.getBF16Type();
  case llvm::Type::FloatTyID:
    return builder.getF32Type();
  case llvm::Type::DoubleTyID:
    return builder.getF64Type();
  case llvm::Type::FP128TyID:
    return builder.getF128Type();
  case llvm::Type::PointerTyID:
    return LLVM::LLVMPointerType::get(context, type->getPointerAddressSpace());
  case llvm::Type::FixedVectorTyID:
    return VectorType::get(cast<llvm::FixedVectorType>(type)->getNumElements(),
                           members[0]);
  case llvm::Type::ArrayTyID:
    return LLVM::LLVMArrayType::get(members[0], type->getArrayNumElements());
  case llvm::Type::StructTyID:
    if (auto *record = cast<llvm::StructType>(type); !record->isOpaque())
      return LLVM::LLVMStructType::getLiteral(context, members,
                                              record->isPacked());
    return {};
  default:
    return {};
  }
}

static StringRef getOpenCLString(const llvm::Argument &parameter,
                                 StringRef key) {
  llvm::MDNode *node = parameter.getParent()->getMetadata(key);
  if (!node || parameter.getArgNo() >= node->getNumOperands())
    return {};
  auto *text =
      dyn_cast_or_null<llvm::MDString>(node->getOperand(parameter.getArgNo()));
  return text ? text->getString() : StringRef();
}

/// Returns the keys that OpenCL's metadata adds to a parameter's entry.
static NamedAttrList getOpenCLKeys(const llvm::Argument &parameter,
                                   Builder &builder) {
  NamedAttrList keys;
  auto add = [&](StringRef key, StringRef value) {
    if (!value.empty())
      keys.set(key, builder.getStringAttr(value));
  };
  add("type_name", getOpenCLString(parameter, "kernel_arg_type"));
  StringRef access = getOpenCLString(parameter, "kernel_arg_access_qual");
  if (llvm::is_contained({"read_only", "write_only", "read_write"}, access))
    add("access", access);
  StringRef base = getOpenCLString(parameter, "kernel_arg_base_type");
  if (base.ends_with("_t") &&
      (base.starts_with("image1d") || base.starts_with("image2d") ||
       base.starts_with("image3d")))
    add("value_kind", "image");
  if (base == "sampler_t" || base == "queue_t")
    add("value_kind", base.drop_back(2));
  for (StringRef word :
       llvm::split(getOpenCLString(parameter, "kernel_arg_type_qual"), ' ')) {
    if (llvm::is_contained({"const", "restrict", "volatile", "pipe"}, word))
      keys.set(("is_" + word).str(), builder.getUnitAttr());
    if (word == "pipe")
      add("value_kind", word);
  }
  return keys;
}

static NamedAttrList importAttributes(const llvm::Argument &parameter,
                                      Builder &builder) {
  using Kind = llvm::Attribute;
  static const std::pair<Kind::AttrKind, StringRef> names[] = {
      {Kind::Alignment, LLVMDialect::getAlignAttrName()},
      {Kind::Dereferenceable, LLVMDialect::getDereferenceableAttrName()},
      {Kind::DereferenceableOrNull,
       LLVMDialect::getDereferenceableOrNullAttrName()},
      {Kind::NoAlias, LLVMDialect::getNoAliasAttrName()},
      {Kind::NonNull, LLVMDialect::getNonNullAttrName()},
      {Kind::ReadNone, LLVMDialect::getReadnoneAttrName()},
      {Kind::ReadOnly, LLVMDialect::getReadonlyAttrName()},
      {Kind::SExt, LLVMDialect::getSExtAttrName()},
      {Kind::WriteOnly, LLVMDialect::getWriteOnlyAttrName()},
      {Kind::ZExt, LLVMDialect::getZExtAttrName()}};
  NamedAttrList attrs;
  for (auto [kind, name] : names) {
    llvm::Attribute attribute = parameter.getAttribute(kind);
    if (attribute.isIntAttribute())
      attrs.set(name, builder.getI64IntegerAttr(attribute.getValueAsInt()));
    else if (attribute.isValid())
      attrs.set(name, builder.getUnitAttr());
  }
  if (parameter.hasAttribute(keepFlatName))
    attrs.set(KABIDialect::KeepFlatAttrHelper::getNameStr(),
              builder.getUnitAttr());
  if (NamedAttrList keys = getOpenCLKeys(parameter, builder); !keys.empty())
    attrs.set(argumentMetadataName, keys.getDictionary(builder.getContext()));
  return attrs;
}

static ArgumentAttr importArgument(const llvm::Argument &parameter,
                                   TypeImporter &types, Location loc) {
  auto emitArgumentError = [&] {
    return emitError(loc) << "argument " << parameter.getArgNo()
                          << " of kernel '" << parameter.getParent()->getName()
                          << "': ";
  };
  llvm::Attribute byRef = parameter.getAttribute(llvm::Attribute::ByRef);
  llvm::Type *llvmType =
      byRef.isValid() ? byRef.getValueAsType() : parameter.getType();
  Type type = types.import(llvmType);
  if (!type) {
    if (types.isTooDeep())
      emitArgumentError() << "the type exceeds the nesting limit of "
                          << maxTypeNesting;
    else
      emitArgumentError() << "type '" << llvm::to_string(*llvmType)
                          << "' cannot be passed to a kernel";
    return {};
  }

  Builder builder(loc.getContext());
  NamedAttrList attrs = importAttributes(parameter, builder);
  std::optional<uint64_t> align;
  if (byRef.isValid())
    if (auto given = cast_or_null<IntegerAttr>(
            attrs.erase(LLVMDialect::getAlignAttrName())))
      align = given.getInt();
  StringRef name = getOpenCLString(parameter, "kernel_arg_name");
  if (name.empty())
    name = parameter.getName();
  return ArgumentAttr::getChecked(
      emitArgumentError, builder.getContext(),
      name.empty() ? StringAttr() : builder.getStringAttr(name), type,
      byRef.isValid(), align,
      attrs.empty() ? DictionaryAttr()
                    : attrs.getDictionary(builder.getContext()));
}

FailureOr<SmallVector<Attribute>>
kabi::importSignature(const llvm::Function &kernel, TypeImporter &types,
                      Location loc) {
  SmallVector<Attribute> arguments;
  for (const llvm::Argument &parameter : kernel.args())
    if (!arguments.emplace_back(importArgument(parameter, types, loc)))
      return failure();
  if (failed(Signature(ArrayAttr::get(loc.getContext(), arguments))
                 .verifyLimits([&] {
                   return emitError(loc)
                          << "kernel '" << kernel.getName() << "' ";
                 })))
    return failure();
  return arguments;
}

llvm::Function &
kabi::replaceParameters(llvm::Function &function, ArrayRef<llvm::Type *> types,
                        function_ref<void(llvm::Function &)> mapParameters) {
  auto *replacement = llvm::Function::Create(
      llvm::FunctionType::get(function.getReturnType(), types, false),
      function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(),
                                                 replacement);
  replacement->copyAttributesFrom(&function);
  replacement->setAttributes(llvm::AttributeList::get(
      function.getContext(), function.getAttributes().getFnAttrs(), {}, {}));
  replacement->copyMetadata(&function, 0);
  replacement->takeName(&function);
  replacement->splice(replacement->end(), &function);
  mapParameters(*replacement);
  function.replaceAllUsesWith(replacement);
  function.eraseFromParent();
  return *replacement;
}
