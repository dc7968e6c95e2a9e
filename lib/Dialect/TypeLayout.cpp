//===- TypeLayout.cpp - Sizes by LLVM's AMDGPU data layout ----------------===//

#include "kabi/Dialect/TypeLayout.h"

#include "kabi/Dialect/KABIDialect.h"
#include "kabi/Runtime/Plan.h"
#include "mlir/Conversion/AMDGPUToROCDL/AMDGPUToROCDL.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/TargetParser/Triple.h"

#include <mutex>

using namespace mlir;
using namespace kabi;

static constexpr uint64_t maxTypeNodes = uint64_t(4) * plan::maxSegmentSize;

/// Returns how many types printing `type` would print, counting up to `most`.
static unsigned countTypes(Type type, unsigned most) {
  unsigned count = 1;
  type.walkImmediateSubElements([](Attribute) {},
                                [&](Type inner) {
                                  if (count < most)
                                    count += countTypes(inner, most - count);
                                });
  return count;
}

static llvm::Error refuse(Type type, const Twine &why) {
  // With aliases, a few lines make a type that takes forever to print.
  constexpr unsigned tooMany = 100;
  std::string text;
  if (countTypes(type, tooMany) < tooMany)
    llvm::raw_string_ostream(text) << type;
  else
    text = (type.getAbstractType().getName() + "<...>").str();
  return llvm::createStringError("type '" + text + "' " + why);
}

static llvm::Error tooLarge() {
  return llvm::createStringError("the type exceeds the limit of " +
                                 Twine(plan::maxSegmentSize) + " bytes");
}

namespace kabi {
class TypeLayoutCache {
public:
  llvm::Expected<const TypeLayout &> get(Type type) {
    std::lock_guard<std::mutex> lock(mutex);
    llvm::Expected<const Entry &> entry = compute(type, 0);
    if (!entry)
      return entry.takeError();
    return entry->layout;
  }

private:
  struct Entry {
    TypeLayout layout;
    unsigned depth = 0;
    /// Types in the printed form, which can be exponential in the depth.
    uint64_t nodes = 1;
  };

  llvm::Expected<const Entry &> compute(Type type, unsigned depth);
  llvm::Error checkMembers(Type storage, unsigned depth, Entry &entry);

  std::mutex mutex;
  llvm::LLVMContext llvmContext;
  llvm::DataLayout dataLayout = getAMDGPUDataLayout();
  LLVM::TypeToLLVMIRTranslator translator{llvmContext};
  std::unique_ptr<LLVMTypeConverter> converter;
  DenseMap<Type, std::unique_ptr<Entry>> entries;
};
} // namespace kabi

/// Checks the limits from the inside out, so that LLVM's DataLayout never sees
/// a type whose size overflows or whose depth exhausts the stack.
llvm::Error TypeLayoutCache::checkMembers(Type storage, unsigned depth,
                                          Entry &entry) {
  SmallVector<Type> members;
  uint64_t count = 1;
  if (auto structType = dyn_cast<LLVM::LLVMStructType>(storage)) {
    if (structType.isOpaque())
      return refuse(storage, "is opaque");
    llvm::append_range(members, structType.getBody());
  } else if (auto array = dyn_cast<LLVM::LLVMArrayType>(storage)) {
    members.push_back(array.getElementType());
    count = array.getNumElements();
  } else if (auto vector = dyn_cast<VectorType>(storage)) {
    if (vector.isScalable())
      return refuse(storage, "has no fixed size");
    if (vector.getNumElements() > 8 * plan::maxSegmentSize)
      return tooLarge();
    members.push_back(vector.getElementType());
  } else if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(storage)) {
    if (pointer.getAddressSpace() > BufferResourceSpace)
      return llvm::createStringError("a pointer in address space " +
                                     Twine(pointer.getAddressSpace()) +
                                     " cannot be passed to a kernel");
  } else if (!isa<IntegerType, BFloat16Type, Float16Type, Float32Type,
                  Float64Type, Float128Type>(storage) ||
             storage.isInteger(0)) {
    return refuse(storage, "cannot be passed to a kernel");
  }

  for (Type type : members) {
    llvm::Expected<const Entry &> member = compute(type, depth + 1);
    if (!member)
      return member.takeError();
    if (member->layout.storage != type)
      return refuse(type, "is no LLVM type, so no struct or array can hold it");
    entry.depth = std::max(entry.depth, member->depth + 1);
    entry.nodes += member->nodes;
    if (llvm::SaturatingMultiply(member->layout.size, count) >
        plan::maxSegmentSize)
      return tooLarge();
    if (entry.nodes > maxTypeNodes)
      return llvm::createStringError("the type exceeds the limit of " +
                                     Twine(maxTypeNodes) + " nested fields");
  }
  return llvm::Error::success();
}

llvm::Expected<const TypeLayoutCache::Entry &>
TypeLayoutCache::compute(Type type, unsigned depth) {
  auto known = entries.find(type);
  bool isKnown = known != entries.end();
  if (depth + (isKnown ? known->second->depth : 0) > maxTypeNesting)
    return llvm::createStringError("the type exceeds the nesting limit of " +
                                   Twine(maxTypeNesting));
  if (isKnown)
    return *known->second;

  auto entry = std::make_unique<Entry>();
  TypeLayout &layout = entry->layout;
  layout.storage = type;
  if (isa<UnrankedMemRefType>(type))
    return refuse(type, "is unranked, so its descriptor stays on the host");
  if (!isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type)) {
    if (!converter)
      converter = createTypeConverter(IntegerType::get(type.getContext(), 64));
    auto memref = dyn_cast<MemRefType>(type);
    // MLIR takes quadratic time over the strides.
    if (memref && memref.getRank() > maxTypeNesting)
      return llvm::createStringError("the memref exceeds the limit of " +
                                     Twine(maxTypeNesting) + " dimensions");
    if (memref && !memref.isStrided())
      return refuse(type, "has no strided layout");
    if (memref && failed(converter->getMemRefAddressSpace(memref)))
      return refuse(type, "is in an unknown memory space");
    layout.storage = converter->convertType(type);
    if (!layout.storage || isa<FunctionType>(type))
      return refuse(type, "cannot be passed to a kernel");
  }
  if (llvm::Error error = checkMembers(layout.storage, depth, *entry))
    return error;

  llvm::Type *llvmType = translator.translateType(layout.storage);
  layout.size = dataLayout.getTypeAllocSize(llvmType);
  layout.align = dataLayout.getABITypeAlign(llvmType).value();
  layout.bits = dataLayout.getTypeSizeInBits(llvmType);
  if (layout.size > plan::maxSegmentSize)
    return tooLarge();
  if (auto *structType = dyn_cast<llvm::StructType>(llvmType))
    llvm::append_range(
        layout.fieldOffsets,
        dataLayout.getStructLayout(structType)->getMemberOffsets());
  return *(entries[type] = std::move(entry));
}

std::shared_ptr<TypeLayoutCache> kabi::createTypeLayoutCache() {
  return std::make_shared<TypeLayoutCache>();
}

llvm::Expected<const TypeLayout &> kabi::tryGetTypeLayout(Type type) {
  auto *dialect = type.getContext()->getLoadedDialect<KABIDialect>();
  return dialect->getTypeLayouts().get(type);
}

const TypeLayout &kabi::getTypeLayout(Type type) {
  return llvm::cantFail(tryGetTypeLayout(type));
}

bool kabi::isPointerIn(Type type, unsigned addressSpace) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
  return pointer && pointer.getAddressSpace() == addressSpace;
}

uint64_t kabi::getNumMembers(Type type) {
  if (auto structType = dyn_cast<LLVM::LLVMStructType>(type))
    return structType.getBody().size();
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  return array ? array.getNumElements() : 0;
}

Member kabi::getMember(Type aggregate, uint64_t index) {
  if (auto structType = dyn_cast<LLVM::LLVMStructType>(aggregate))
    return {structType.getBody()[index],
            getTypeLayout(aggregate).fieldOffsets[index]};
  Type element = cast<LLVM::LLVMArrayType>(aggregate).getElementType();
  return {element, index * getTypeLayout(element).size};
}

llvm::DataLayout kabi::getAMDGPUDataLayout() {
  return llvm::DataLayout(llvm::Triple(targetTriple).computeDataLayout());
}

IntegerType kabi::getIndexType(Operation *op) {
  MLIRContext *context = op->getContext();
  return IntegerType::get(context, DataLayout::closest(op).getTypeSizeInBits(
                                       IndexType::get(context)));
}

std::unique_ptr<LLVMTypeConverter>
kabi::createTypeConverter(IntegerType index) {
  MLIRContext *context = index.getContext();
  LowerToLLVMOptions options(context);
  options.overrideIndexBitwidth(index.getWidth());
  options.dataLayout = getAMDGPUDataLayout();
  auto converter = std::make_unique<LLVMTypeConverter>(context, options);
  amdgpu::populateCommonGPUTypeAndAttributeConversions(*converter);
  populateAMDGPUTypeAndAttributeConversions(*converter);
  return converter;
}
