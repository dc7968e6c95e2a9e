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

/// Says what keeps MLIR's translator from taking `root`, if anything does.
static std::optional<std::string> findObstacle(llvm::Type *root) {
  SetVector<llvm::Type *> level;
  level.insert(root);
  for (unsigned depth = 0; !level.empty(); ++depth) {
    if (depth > maxTypeNesting)
      return "the type exceeds the nesting limit of " +
             std::to_string(maxTypeNesting);
    for (llvm::Type *type : level.takeVector()) {
      if ((!type->getNumContainedTypes() && !type->isSized()) ||
          type->isX86_AMXTy() || type->isTargetExtTy())
        return "type '" + llvm::to_string(*root) +
               "' cannot be passed to a kernel";
      level.insert_range(type->subtypes());
    }
  }
  return std::nullopt;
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

NamedAttrList kabi::importAttributes(const llvm::Argument &parameter,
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
  if (std::optional<std::string> obstacle = findObstacle(llvmType)) {
    emitArgumentError() << *obstacle;
    return {};
  }
  Type type = types.translateType(llvmType);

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
