//===- AttrVerifiers.cpp - Constraints on the attributes ------------------===//

#include "kabi/Dialect/Implicit.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Runtime/Plan.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Value.h"

using namespace mlir;
using namespace kabi;

using EmitError = function_ref<InFlightDiagnostic()>;

static LogicalResult verifyAlignment(EmitError emitError, uint64_t align) {
  if (!llvm::isPowerOf2_64(align))
    return emitError() << "alignment " << align << " is not a power of two";
  if (align > plan::maxSegmentSize)
    return emitError() << "alignment " << align << " exceeds the limit of "
                       << plan::maxSegmentSize;
  return success();
}

/// Any other key could contradict the layout, or be refused by the assembler.
static LogicalResult verifyMetadataKey(EmitError emitError,
                                       NamedAttribute key) {
  StringRef name = key.getName();
  auto text = dyn_cast<StringAttr>(key.getValue());
  auto isOneOf = [&](std::initializer_list<StringRef> choices) {
    return text && llvm::is_contained(choices, text.getValue());
  };
  if (llvm::StringSwitch<bool>(name)
          .Case("type_name", bool(text))
          .Case("access", isOneOf({"read_only", "write_only", "read_write"}))
          .Case("value_kind", isOneOf({"image", "sampler", "queue", "pipe"}))
          .Cases({"is_const", "is_restrict", "is_volatile", "is_pipe"},
                 isa<UnitAttr>(key.getValue()))
          .Default(false))
    return success();
  return emitError() << argumentMetadataName << " cannot hold " << name << " = "
                     << key.getValue();
}

static LogicalResult verifyParameterAttribute(EmitError emitError,
                                              NamedAttribute attribute,
                                              bool byRef) {
  using LLVM::LLVMDialect;
  StringRef name = attribute.getName();
  Attribute value = attribute.getValue();
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return emitError() << name << " must be " << what << ", not " << value;
  };
  auto integer = dyn_cast<IntegerAttr>(value);
  bool isCount = integer && !integer.getValue().isNegative() &&
                 integer.getValue().isIntN(63);
  uint64_t count = isCount ? integer.getValue().getZExtValue() : 0;

  if (name == LLVMDialect::getByRefAttrName() ||
      name == LLVMDialect::getByValAttrName() ||
      (byRef && name == LLVMDialect::getAlignAttrName()))
    return emitError() << "write 'byref <type> align <bytes>', not " << name;
  if (name == LLVMDialect::getAlignAttrName())
    return expect(llvm::isPowerOf2_64(count) &&
                      count <= llvm::Value::MaximumAlignment,
                  "a power of two of at most 2^32");
  if (name == LLVMDialect::getDereferenceableAttrName() ||
      name == LLVMDialect::getDereferenceableOrNullAttrName())
    return expect(isCount, "a number of bytes");
  if (is_contained(
          {LLVMDialect::getNoAliasAttrName(),
           LLVMDialect::getNoCaptureAttrName(),
           LLVMDialect::getNonNullAttrName(), LLVMDialect::getNoUndefAttrName(),
           LLVMDialect::getReadnoneAttrName(),
           LLVMDialect::getReadonlyAttrName(), LLVMDialect::getSExtAttrName(),
           LLVMDialect::getWriteOnlyAttrName(), LLVMDialect::getZExtAttrName(),
           StringRef(index32Name),
           StringRef(KABIDialect::KeepFlatAttrHelper::getNameStr())},
          name))
    return expect(isa<UnitAttr>(value), "a unit attribute");
  if (name == argumentMetadataName) {
    auto keys = dyn_cast<DictionaryAttr>(value);
    return success(succeeded(expect(bool(keys), "a dictionary")) &&
                   llvm::all_of(keys, [&](NamedAttribute key) {
                     return succeeded(verifyMetadataKey(emitError, key));
                   }));
  }
  if (name.starts_with("kabi."))
    return emitError() << "unknown attribute " << attribute.getName();
  return success();
}

static LogicalResult verifyParameterAttributes(EmitError emitError,
                                               DictionaryAttr attrs,
                                               bool byRef) {
  if (attrs.empty())
    return emitError() << "an empty attribute dictionary must be left out";
  if (attrs.contains(LLVM::LLVMDialect::getSExtAttrName()) &&
      attrs.contains(LLVM::LLVMDialect::getZExtAttrName()))
    return emitError() << "an argument cannot be both signext and zeroext";
  return success(llvm::all_of(attrs, [&](NamedAttribute attribute) {
    return succeeded(verifyParameterAttribute(emitError, attribute, byRef));
  }));
}

LogicalResult ArgumentAttr::verify(EmitError emitError, StringAttr name,
                                   Type type, bool byRef,
                                   std::optional<uint64_t> align,
                                   DictionaryAttr attrs) {
  if (!type)
    return emitError() << "an argument needs a type";
  if (llvm::Error error = tryGetTypeLayout(type).takeError())
    return emitError() << toString(std::move(error));
  if (byRef && isa<MemRefType>(type))
    return emitError() << "a memref cannot be byref";
  if (align && !byRef)
    return emitError() << "only a byref argument has an alignment";
  if (attrs && failed(verifyParameterAttributes(emitError, attrs, byRef)))
    return failure();
  return align ? verifyAlignment(emitError, *align) : success();
}

LogicalResult SlotAttr::verify(EmitError emitError, uint32_t offset,
                               uint32_t size, uint32_t align, SlotSource source,
                               bool preloaded) {
  auto [field, argument, argumentOffset, extension, step] = source;
  if (failed(verifyAlignment(emitError, align)))
    return failure();
  if (offset % align)
    return emitError() << "offset " << offset
                       << " is not a multiple of its alignment " << align;
  if (field && !isHiddenField(*field))
    return emitError() << stringifyImplicit(*field)
                       << " does not lie in the kernarg segment";
  if (field && (size != getImplicitSize(*field) || align != size))
    return emitError() << stringifyImplicit(*field)
                       << " has size and alignment " << getImplicitSize(*field);
  if (field && (argument || argumentOffset || extension))
    return emitError() << "a hidden field comes from no argument";
  if (step && (field || argument || argumentOffset || extension))
    return emitError() << "a computed slot has no other source";
  if (step && size != 4 && size != 8)
    return emitError() << "a computed slot has size 4 or 8";
  if (extension && (size != 4 || align != 4))
    return emitError() << "an extended slot has size and alignment 4";
  return success();
}

static LogicalResult verifyNoOverlap(EmitError emitError,
                                     ArrayRef<SlotAttr> slots) {
  auto sorted = llvm::filter_to_vector(
      slots, [](SlotAttr slot) { return slot.getSize() != 0; });
  llvm::stable_sort(sorted, [](SlotAttr a, SlotAttr b) {
    return a.getOffset() < b.getOffset();
  });
  for (size_t i = 1; i < sorted.size(); ++i)
    if (sorted[i].getOffset() < sorted[i - 1].getEnd())
      return emitError() << "the slots at " << sorted[i - 1].getOffset()
                         << " and " << sorted[i].getOffset() << " overlap";
  return success();
}

LogicalResult LayoutAttr::verify(EmitError emitError, Abi abi, uint32_t size,
                                 uint32_t align, uint32_t preloadDwords,
                                 std::optional<uint32_t> block,
                                 ArrayRef<SlotAttr> slots) {
  if (size % 4)
    return emitError() << "segment size " << size << " is not a multiple of 4";
  if (size > plan::maxSegmentSize)
    return emitError() << "segment size " << size << " exceeds the limit of "
                       << plan::maxSegmentSize << " bytes";
  if (failed(verifyAlignment(emitError, align)))
    return failure();
  if (align < 4)
    return emitError() << "a segment is aligned to at least 4";
  uint64_t window = uint64_t(preloadDwords) * 4;
  if (window > size)
    return emitError() << preloadDwords << " dwords are preloaded from a "
                       << "segment of " << size << " bytes";
  if (block && (*block % 8 || *block < window || *block > size))
    return emitError() << "block " << *block << " must be a multiple of 8 from "
                       << window << " to " << size;

  Uses seen = Uses::None;
  for (auto [position, slot] : llvm::enumerate(slots)) {
    auto emitSlotError = [&, position = position] {
      return emitError() << "slot " << position << ": ";
    };
    if (slot.getEnd() > size)
      return emitSlotError() << "ends at " << slot.getEnd()
                             << ", past the segment's " << size << " bytes";
    if (slot.getAlign() > align)
      return emitSlotError() << "is aligned to " << slot.getAlign()
                             << ", but the segment only to " << align;
    bool isInWindow = slot.getSize() && slot.getEnd() <= window;
    if (slot.getPreloaded() != isInWindow)
      return emitSlotError()
             << (isInWindow ? "must" : "cannot") << " be marked preloaded when "
             << preloadDwords << " dwords are";
    if (slot.getExtension() && abi < Abi::Pack)
      return emitSlotError() << "only 'pack' lets the host extend";
    if (slot.getSource().step && abi != Abi::Precompute)
      return emitSlotError() << "only 'precompute' lets the host compute";
    if (!slot.getField() && seen != Uses::None)
      return emitSlotError() << "arguments come before hidden fields";
    if (slot.getField() && hasAny(seen, toUses(*slot.getField())))
      return emitSlotError()
             << stringifyImplicit(*slot.getField()) << " has a slot already";
    if (slot.getField())
      seen |= toUses(*slot.getField());
  }
  return verifyNoOverlap(emitError, slots);
}

LogicalResult StepsAttr::verify(EmitError emitError,
                                ArrayRef<plan::Step> steps) {
  if (steps.size() > plan::maxSteps)
    return emitError() << "the host would take " << steps.size()
                       << " steps, which exceeds the limit of "
                       << plan::maxSteps;
  for (auto [index, step] : llvm::enumerate(steps)) {
    if (step.bits < 1 || step.bits > 64)
      return emitError() << "step " << index << " must have 1 to 64 bits";
    if (!step.isLeaf() && *llvm::max_element(step.operands) >= index)
      return emitError() << "step " << index << " must come after its operands";
  }
  return success();
}

LogicalResult KernelAbiAttr::verify(EmitError emitError, StringAttr name,
                                    ArrayAttr arguments, LayoutAttr layout) {
  if (!name || !arguments || !layout)
    return emitError() << "needs a name, a signature and a layout";
  if (!llvm::all_of(arguments, llvm::IsaPred<ArgumentAttr>))
    return emitError() << "a signature is an array of #kabi.argument";
  Signature signature(arguments);
  auto emitKernelError = [&] { return emitError() << "the kernel "; };
  return failure(failed(signature.verifyLimits(emitKernelError)) ||
                 failed(signature.verifyLayout(layout, emitError)));
}

LogicalResult TargetAttr::verify(EmitError emitError, StringRef chipName,
                                 Abi abi, unsigned codeObjectVersion,
                                 std::optional<unsigned> waveSize,
                                 std::optional<unsigned> maxPreload,
                                 bool hostExtension, bool allowRecursion,
                                 StringRef features, StringRef deviceLibs,
                                 unsigned optLevel, MathFlags math,
                                 ArrayRef<StringAttr> link) {
  llvm::Expected<Chip> chip = Chip::parse(chipName);
  if (!chip)
    return emitError() << toString(chip.takeError());
  if (codeObjectVersion < 4 || codeObjectVersion > 6)
    return emitError() << "code object version " << codeObjectVersion
                       << " is not supported; choose 4, 5 or 6";
  if (chip->isGeneric && codeObjectVersion < 6)
    return emitError() << chip->processor << " needs code object version 6";
  if (waveSize && !chip->supportsWaveSize(*waveSize))
    return emitError() << chip->processor << " has no wave size " << *waveSize;
  if (llvm::Error error = verifyFeatures(features))
    return emitError() << toString(std::move(error));
  if (optLevel > 3)
    return emitError() << "optimisation level " << optLevel
                       << " is not 0, 1, 2 or 3";
  if (hostExtension && abi < Abi::Pack)
    return emitError() << "host extension changes argument sizes, so it needs "
                       << "the 'pack' ABI, not '" << stringifyAbi(abi) << "'";
  return success();
}

Chip TargetAttr::getChipInfo() const {
  return llvm::cantFail(Chip::parse(getChip()));
}

unsigned TargetAttr::getEffectiveWaveSize() const {
  return getWaveSize().value_or(getChipInfo().defaultWaveSize);
}

std::string TargetAttr::getLLVMFeatures() const {
  std::string all;
  for (const std::string &part : {getChipInfo().features, getFeatures().str()})
    if (!part.empty())
      all += part + ",";
  return all + "+wavefrontsize" + std::to_string(getEffectiveWaveSize());
}
