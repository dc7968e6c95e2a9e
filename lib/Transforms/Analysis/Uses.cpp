//===- Uses.cpp - What kernels need from their dispatch -------------------===//

#include "kabi/Transforms/Analysis/Uses.h"

#include "kabi/Transforms/Analysis/PointerUses.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kabi;

Uses kabi::getIntrinsicUses(StringRef name) {
  if (std::optional<Implicit> field = getImplicitOfIntrinsic(name))
    return toUses(*field);
  if (name.starts_with("llvm.amdgcn.addrspacecast.nonnull"))
    return Uses::FlatScratch | Uses::LocalAddress;
  return llvm::StringSwitch<Uses>(name)
      .Case("llvm.amdgcn.queue.ptr", Uses::QueueRegister)
      .Case("llvm.amdgcn.lds.kernel.id", Uses::LdsKernelId)
      .Default(Uses::None);
}

ArrayRef<AbsenceAttribute> kabi::getAbsenceAttributes() {
  constexpr Uses block = Uses::BlockPtr;
  static constexpr AbsenceAttribute attributes[] = {
      {"amdgpu-no-completion-action", Uses::CompletionAction | block},
      {"amdgpu-no-default-queue", Uses::DefaultQueue | block},
      {"amdgpu-no-dispatch-id", Uses::DispatchId},
      {"amdgpu-no-dispatch-ptr", packetUses},
      {"amdgpu-no-flat-scratch-init", Uses::FlatScratch},
      {"amdgpu-no-heap-ptr", Uses::HeapV1 | block},
      {"amdgpu-no-hostcall-ptr", Uses::HostcallBuffer | block},
      {"amdgpu-no-implicitarg-ptr", hiddenFieldUses | stockBlockUses},
      {"amdgpu-no-lds-kernel-id", Uses::LdsKernelId},
      {"amdgpu-no-multigrid-sync-arg", Uses::MultigridSyncArg | block},
      {"amdgpu-no-queue-ptr", Uses::QueueRegister}};
  return attributes;
}

void kabi::setAbsenceAttributes(Operation *kernel, Uses uses) {
  for (const AbsenceAttribute &attribute : getAbsenceAttributes())
    setPassthrough(kernel, attribute.name,
                   hasAny(uses, attribute.uses) ? std::nullopt
                                                : std::optional(StringRef()));
}

unsigned kabi::getPreloadBudget(const Chip &chip, Uses uses) {
  unsigned taken = 2; // The kernarg pointer.
  // Moving a stack object to LDS makes the backend read the dispatch packet.
  taken += hasAny(uses, packetUses | Uses::Stack) ? 2 : 0;
  taken += hasAny(uses, Uses::QueueRegister) ? 2 : 0;
  taken += hasAny(uses, Uses::DispatchId) ? 2 : 0;
  taken += hasAny(uses, Uses::LdsKernelId) ? 1 : 0;
  if (!chip.hasArchitectedScratch)
    taken += hasAny(uses, Uses::FlatScratch) ? 6 : 4;
  return std::max(chip.preloadableUserSgprs, taken) - taken;
}

Uses UseAnalysis::getOperationUses(Operation *op, bool isInKernel) const {
  auto exposes = [&](Value pointer) {
    return getAddressSpace(pointer) == FlatSpace &&
                   analyzePointerUses(pointer).escape
               ? Uses::LocalAddress
               : Uses::None;
  };
  Uses stack = Uses::Stack | Uses::FlatScratch;
  Uses lds = isInKernel ? Uses::None : Uses::LdsKernelId;
  return llvm::TypeSwitch<Operation *, Uses>(op)
      .Case([&](ImplicitOp read) {
        Implicit field = read.getField();
        if (field != Implicit::BlockPtr && field != Implicit::DispatchPtr)
          return toUses(field);
        return getUsesOfBytes(field, analyzePointerUses(read).extent, format);
      })
      .Case([](LLVM::CallIntrinsicOp call) {
        return getIntrinsicUses(call.getIntrin());
      })
      .Case([&](LLVM::AllocaOp alloca) { return stack | exposes(alloca); })
      .Case([&](LLVM::AddrSpaceCastOp cast) {
        unsigned from = getAddressSpace(cast.getArg());
        if (from == PrivateSpace)
          return Uses::FlatScratch | exposes(cast);
        return from == LocalSpace ? exposes(cast) : Uses::None;
      })
      .Case([&](LLVM::AddressOfOp address) {
        auto global = symbols.lookup<LLVM::GlobalOp>(address.getGlobalName());
        if (!global || global.getAddrSpace() != LocalSpace)
          return Uses::None;
        auto array = dyn_cast<LLVM::LLVMArrayType>(global.getGlobalType());
        return array && !array.getNumElements() ? lds | Uses::DynamicLds : lds;
      })
      // Assembly can build a flat address from the aperture registers.
      .Case([](LLVM::InlineAsmOp) { return Uses::LocalAddress; })
      // These hide their needs until the bodies are converted.
      .Case([&](memref::AllocaOp) { return stack | Uses::LocalAddress; })
      .Case([&](memref::GetGlobalOp) { return lds; })
      .Case([](memref::MemorySpaceCastOp) { return Uses::LocalAddress; })
      .Case([&](gpu::DynamicSharedMemoryOp) { return lds | Uses::DynamicLds; })
      .Case([](gpu::PrintfOp) { return unknownUses; })
      .Default(Uses::None);
}

Uses UseAnalysis::scan(Operation *function,
                       SmallVectorImpl<Operation *> &callees) const {
  if (cast<FunctionOpInterface>(function).isExternal()) {
    StringRef name = SymbolTable::getSymbolName(function);
    if (name.starts_with("llvm."))
      return getIntrinsicUses(name);
    UsesAttr summary =
        getKABIDialect(function).getUsesAttrHelper().getAttr(function);
    return summary ? summary.getValue() : unknownUses;
  }
  Uses uses = Uses::None;
  bool isKernel = isa<KernelOp>(function);
  function->walk([&](Operation *op) {
    auto call = dyn_cast<CallOpInterface>(op);
    if (!call)
      uses |= getOperationUses(op, isKernel);
    else if (auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee()))
      callees.push_back(
          symbols.lookup<FunctionOpInterface>(name.getLeafReference()));
    else
      callees.push_back(nullptr);
  });
  return uses;
}

UseAnalysis::UseAnalysis(Operation *module) : symbols(module) {
  if (TargetAttr target = getTarget(module))
    format.codeObjectVersion = target.getCodeObjectVersion();
  // The null function stands for a callee that is not known, which may be any
  // function whose address is taken.
  functionUses[nullptr] = unknownUses;
  SmallVector<Operation *> worklist = {nullptr};
  DenseMap<Operation *, SmallVector<Operation *, 2>> callers;
  for (auto function : module->getRegion(0).getOps<FunctionOpInterface>()) {
    if (isa<KernelOp>(*function))
      continue;
    SmallVector<Operation *> callees;
    functionUses[function] = scan(function, callees);
    worklist.push_back(function);
    for (Operation *callee : callees)
      callers[callee].push_back(function);
  }
  module->walk([&](LLVM::AddressOfOp address) {
    if (auto function =
            symbols.lookup<FunctionOpInterface>(address.getGlobalName()))
      callers[function].push_back(nullptr);
  });
  while (!worklist.empty()) {
    Operation *callee = worklist.pop_back_val();
    Uses added = functionUses[callee];
    for (Operation *caller : callers.lookup(callee)) {
      Uses &uses = functionUses[caller];
      if (!bitEnumContainsAll(uses, added))
        worklist.push_back(caller);
      uses |= added;
    }
  }
}

KernelUses UseAnalysis::get(KernelOp kernel) const {
  SmallVector<Operation *> callees;
  KernelUses uses;
  uses.own = scan(kernel, callees);
  for (Operation *callee : callees)
    uses.callees |= functionUses.lookup(callee);
  if (BodyOp body = BodyOp::find(kernel))
    uses.callees |= body.getUses() ? body.getUses()->getValue()
                                   : unknownUses | Uses::SegmentPtr;
  if (bitEnumContainsAll(uses.callees, unknownUses))
    uses.callees |= functionUses.lookup(nullptr);
  // The queue and the index in it lead to the packet, and so to the segment.
  else if (hasAny(uses.all(), Uses::QueueRegister | Uses::QueuePtr) &&
           hasAny(uses.all(), Uses::DispatchId))
    uses.own |= Uses::SegmentPtr;
  return uses;
}

SmallVector<KernelUses> UseAnalysis::get(ArrayRef<KernelOp> kernels) const {
  SmallVector<KernelUses> uses(kernels.size());
  parallelFor(symbols.getOp()->getContext(), 0, kernels.size(),
              [&](size_t i) { uses[i] = get(kernels[i]); });
  return uses;
}
