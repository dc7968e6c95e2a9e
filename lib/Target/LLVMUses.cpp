//===- LLVMUses.cpp - Implicit arguments in LLVM IR -----------------------===//

#include "kabi/Target/LLVMUses.h"

#include "kabi/LLVMIR/Extent.h"
#include "kabi/Target/Backend.h"
#include "kabi/Transforms/Analysis/Uses.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace kabi;

BlockFormat kabi::getBlockFormat(const Module &module) {
  return {*getCodeObjectVersion(module),
          module.getNamedMetadata("llvm.printf.fmts") != nullptr};
}

/// Calls `visit` on each load through `block` that reads within one hidden
/// field. Returns whether `block` has no other use.
static bool
visitHiddenLoads(Instruction &block, BlockFormat format,
                 function_ref<void(LoadInst &, ImplicitPiece)> visit) {
  const DataLayout &dataLayout = block.getDataLayout();
  bool areAllKnown = true;
  SmallVector<std::pair<Value *, int64_t>> pointers = {{&block, 0}};
  while (!pointers.empty()) {
    auto [pointer, offset] = pointers.pop_back_val();
    for (User *user : to_vector(pointer->users())) {
      APInt step(64, 0);
      auto *gep = dyn_cast<GetElementPtrInst>(user);
      if (gep && gep->accumulateConstantOffset(dataLayout, step) &&
          step.isSignedIntN(32)) {
        pointers.emplace_back(gep, offset + step.getSExtValue());
        continue;
      }
      auto *load = dyn_cast<LoadInst>(user);
      auto pieces = getImplicitPieces(
          Implicit::BlockPtr, offset,
          load ? dataLayout.getTypeStoreSize(load->getType()).getKnownMinValue()
               : 0,
          format);
      if (pieces.size() == 1)
        visit(*load, pieces.front());
      else
        areAllKnown = false;
    }
  }
  return areAllKnown;
}

/// Returns what is read through `pointer`, which is the intrinsic for `base`.
static Uses getPointerUses(Instruction &pointer, Implicit base,
                           BlockFormat format) {
  Uses uses = Uses::None;
  if (base == Implicit::BlockPtr &&
      visitHiddenLoads(pointer, format, [&](LoadInst &, ImplicitPiece piece) {
        uses |= toUses(piece.field);
      }))
    return uses;
  Extent extent =
      ExtentAnalysis().get(to_vector(make_pointer_range(pointer.uses())));
  uses = base == Implicit::BlockPtr ? Uses::StockBlock : Uses::DispatchPtr;
  for (const ConstantRange &access : extent.accesses)
    uses |= getUsesOfBytes(base, access, format);
  return uses;
}

/// The backend never moves such a stack object to LDS.
static bool hasVolatileAccess(const Value &pointer) {
  return any_of(pointer.users(), [](const User *user) {
    return isa<AddrSpaceCastInst, GetElementPtrInst>(user)
               ? hasVolatileAccess(*user)
               : isa<LoadInst, StoreInst>(user) &&
                     cast<Instruction>(user)->isVolatile();
  });
}

static Uses getCastUses(const AddrSpaceCastOperator &cast) {
  unsigned from = cast.getSrcAddressSpace();
  if (from != PrivateSpace && from != LocalSpace)
    return Uses::None;
  Uses uses = from == PrivateSpace ? Uses::FlatScratch : Uses::None;
  if (isa<Constant>(cast) || !cast.getType()->isPointerTy() ||
      PointerMayBeCaptured(&cast, /*ReturnCaptures=*/true))
    uses |= Uses::LocalAddress;
  return uses;
}

static Uses getConstantUses(const Constant &root, bool isInKernel,
                            SmallPtrSetImpl<const Constant *> &seen) {
  Uses uses = Uses::None;
  SmallVector<const Constant *> worklist = {&root};
  while (!worklist.empty()) {
    const Constant *constant = worklist.pop_back_val();
    if (isa<ConstantData, BlockAddress>(constant) ||
        !seen.insert(constant).second)
      continue;
    if (const auto *global = dyn_cast<GlobalValue>(constant)) {
      if (global->getAddressSpace() != LocalSpace)
        continue;
      if (!isInKernel)
        uses |= Uses::LdsKernelId;
      if (global->getDataLayout()
              .getTypeAllocSize(global->getValueType())
              .isZero())
        uses |= Uses::DynamicLds;
      continue;
    }
    if (const auto *cast = dyn_cast<AddrSpaceCastOperator>(constant))
      uses |= getCastUses(*cast);
    for (const Value *operand : constant->operands())
      worklist.push_back(llvm::cast<Constant>(operand));
  }
  return uses;
}

/// The null function stands for a callee that is not known.
UseSummarizer::UseSummarizer(Module &module) : format(getBlockFormat(module)) {
  for (Function &function : module)
    if (!function.isDeclaration() && !isKernel(function) &&
        function.hasAddressTaken())
      scans[nullptr].callees.push_back(&function);
  scans.try_emplace(nullptr);
}

UseSummarizer::Scan UseSummarizer::scan(Function &function) const {
  Scan result;
  Uses &uses = result.uses;
  if (llvm::Attribute stated = function.getFnAttribute(bodyUsesName);
      stated.isValid())
    uses = symbolizeUses(stated.getValueAsString()).value_or(unknownUses);
  SmallPtrSet<const Constant *, 16> seen;
  for (Instruction &instruction : instructions(function)) {
    for (Value *operand : instruction.operands())
      if (auto *constant = dyn_cast<Constant>(operand);
          constant && !isa<ConstantData, Function>(constant))
        uses |= getConstantUses(*constant, isKernel(function), seen);
    if (isa<AllocaInst>(instruction) && !hasVolatileAccess(instruction))
      uses |= Uses::Stack;
    if (auto *cast = dyn_cast<AddrSpaceCastOperator>(&instruction))
      uses |= getCastUses(*cast);

    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call)
      continue;
    Function *callee = call->getCalledFunction();
    if (call->isInlineAsm()) {
      uses |= Uses::LocalAddress;
    } else if (call->getIntrinsicID() == Intrinsic::amdgcn_implicitarg_ptr) {
      uses |= getPointerUses(*call, Implicit::BlockPtr, format);
    } else if (call->getIntrinsicID() == Intrinsic::amdgcn_dispatch_ptr) {
      uses |= getPointerUses(*call, Implicit::DispatchPtr, format);
    } else if (callee && callee->isIntrinsic()) {
      uses |= getIntrinsicUses(callee->getName());
    } else if (callee && !callee->isDeclaration()) {
      result.callees.push_back(callee);
    } else {
      uses |= unknownUses;
      result.callees.push_back(nullptr);
    }
  }
  // The backend makes stock kernels to run constructors and destructors, and
  // those may call this function too.
  const Module &module = *function.getParent();
  if (hasAny(uses, hiddenFieldUses) &&
      (module.getNamedGlobal("llvm.global_ctors") ||
       module.getNamedGlobal("llvm.global_dtors")))
    uses |= Uses::StockBlock;
  if (format.hasPrintfFormats && hasAny(uses, Uses::BlockPtr))
    uses |= Uses::PrintfBuffer;
  return result;
}

Uses UseSummarizer::summarize(Function &function) {
  Uses uses = Uses::None;
  SmallSetVector<Function *, 8> reached;
  reached.insert(&function);
  for (size_t i = 0; i < reached.size(); ++i) {
    auto [entry, isNew] = scans.try_emplace(reached[i]);
    if (isNew)
      entry->second = scan(*reached[i]);
    uses |= entry->second.uses;
    reached.insert_range(entry->second.callees);
  }
  return uses;
}

bool kabi::moveHiddenLoads(Module &module, const HiddenOffsets &offsets) {
  Function *intrinsic = Intrinsic::getDeclarationIfExists(
      &module, Intrinsic::amdgcn_implicitarg_ptr);
  if (!intrinsic)
    return false;
  BlockFormat format = getBlockFormat(module);
  SmallVector<std::tuple<LoadInst *, Instruction *, unsigned>> moves;
  for (User *user : intrinsic->users()) {
    auto *block = cast<Instruction>(user);
    visitHiddenLoads(*block, format, [&](LoadInst &load, ImplicitPiece piece) {
      std::optional<unsigned> offset = offsets[unsigned(piece.field)];
      if (offset &&
          offset != getStockOffset(piece.field, format.codeObjectVersion))
        moves.emplace_back(&load, block, *offset + piece.offsetInField);
    });
  }
  for (auto [load, block, offset] : moves) {
    IRBuilder<> builder(load);
    load->setOperand(
        0, builder.CreateConstGEP1_64(builder.getInt8Ty(), block, offset));
    load->setAlignment(commonAlignment(Align(8), offset));
  }
  return !moves.empty();
}
