//===- LaunchPlan.cpp - From layouts to the launch plan -------------------===//

#include "LayoutSymbols.h"
#include "Units.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Emit.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace kabi;

static_assert(unsigned(Abi::Pack) == unsigned(plan::Abi::Pack) &&
              unsigned(Abi::Reorder) == unsigned(plan::Abi::Reorder) &&
              unsigned(Extension::Sign) == unsigned(plan::Extension::Sign) &&
              unsigned(Extension::Zero) == unsigned(plan::Extension::Zero));

static plan::ValueKind getValueKind(Type type) {
  if (type.isIntOrIndex())
    return plan::ValueKind::Integer;
  if (isa<Float16Type, Float32Type, Float64Type>(type))
    return plan::ValueKind::Float;
  if (type.isBF16())
    return plan::ValueKind::BFloat16;
  if (isa<LLVM::LLVMPointerType>(type) && getTypeLayout(type).size <= 8)
    return plan::ValueKind::Pointer;
  return plan::ValueKind::Bytes;
}

/// Returns the name of field `position` of a descriptor.
static std::string getFieldName(unsigned position, unsigned rank) {
  static constexpr const char *leading[] = {"allocated", "aligned", "offset"};
  if (position < FirstSizeField)
    return leading[position];
  position -= FirstSizeField;
  return (position < rank ? "size" : "stride") +
         std::to_string(position % rank);
}

static void appendArguments(ArgumentAttr source, unsigned index,
                            DenseMap<Type, std::string> &spellings,
                            std::vector<plan::Argument> &arguments) {
  std::string name = source.getName() && !source.getName().empty()
                         ? source.getName().str()
                         : "arg" + std::to_string(index);
  auto memref = dyn_cast<MemRefType>(source.getType());
  for (auto [position, parameter] :
       llvm::enumerate(getParameters(source, index))) {
    Type type = memref ? parameter.type : source.getType();
    // Packers check arrays against the memref's own type.
    Type shown = position == 0 ? source.getType() : type;
    std::string &spelling = spellings[shown];
    if (spelling.empty())
      llvm::raw_string_ostream(spelling) << shown;

    plan::Argument &argument = arguments.emplace_back();
    argument.name =
        memref ? name + "." + getFieldName(position, memref.getRank()) : name;
    argument.type = spelling;
    argument.size = parameter.size;
    argument.align = parameter.align;
    // The kernel may read any byte of a byref argument, whatever its type.
    argument.kind =
        source.getByRef() ? plan::ValueKind::Bytes : getValueKind(type);
    argument.bits =
        source.getByRef() ? 8 * parameter.size : getTypeLayout(type).bits;
    if (memref && position == 0)
      argument.memrefRank = memref.getRank();
  }
}

/// Whether the backend will give the kernel `.uniform_work_group_size`.
static bool needsWholeGroups(LLVM::LLVMFuncOp kernel, TargetAttr target) {
  if (target.getCodeObjectVersion() < 5)
    return false;
  if (auto uniform = kernel->getAttrOfType<BoolAttr>(
          ROCDL::ROCDLDialect::getUniformWorkGroupSizeAttrName()))
    return uniform.getValue();
  Builder builder(kernel);
  StringAttr key = builder.getStringAttr("uniform-work-group-size");
  for (Attribute entry :
       kernel.getPassthrough().value_or(builder.getArrayAttr({}))) {
    auto pair = dyn_cast<ArrayAttr>(entry);
    if (entry == key || (pair && !pair.empty() && pair[0] == key))
      return entry == builder.getStrArrayAttr({key, "true"});
  }
  return true;
}

plan::Plan kabi::getLaunchPlan(Modules modules) {
  plan::Plan result;
  DenseMap<Type, std::string> spellings;
  for (gpu::GPUModuleOp module : modules) {
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      KernelAbiAttr abi = getKernelAbi(function);
      if (!abi)
        continue;
      LayoutAttr layout = abi.getLayout();
      plan::Kernel &kernel = result.kernels.emplace_back();
      kernel.name = abi.getName().str();
      kernel.symbol = function.getName().str();
      kernel.abi = plan::Abi(layout.getAbi());
      kernel.segmentSize = layout.getSize();
      kernel.segmentAlign = layout.getAlign();
      kernel.preloadDwords = layout.getPreloadDwords();
      for (auto [index, source] : llvm::enumerate(abi.getArguments()))
        appendArguments(cast<ArgumentAttr>(source), index, spellings,
                        kernel.arguments);

      Signature signature(abi.getArguments());
      for (SlotAttr slot : layout.getSlots()) {
        if (slot.getField()) {
          kernel.hiddenSlots.push_back(
              {slot.getOffset(), plan::HiddenField(*slot.getField())});
          continue;
        }
        unsigned index = signature.getParameterIndex(slot);
        kernel.slots.push_back(
            {slot.getOffset(), slot.getSize(), index,
             slot.getArgumentOffset() -
                 signature.getParameters()[index].offsetInArgument,
             slot.getExtension() ? plan::Extension(*slot.getExtension())
                                 : plan::Extension::None});
      }
      kernel.needsWholeGroups = needsWholeGroups(function, getTarget(module));
      kernel.layoutSymbol = getLayoutSymbol(kernel);
    }
  }
  return result;
}
