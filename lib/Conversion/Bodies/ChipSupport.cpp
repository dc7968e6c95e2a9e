//===- ChipSupport.cpp - Instructions that only some chips have -----------===//

#include "Emitter.h"
#include "Expansions.h"
#include "Wave.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace kabi;

/// Whether the target has one of `features`, which spaces separate.
static bool hasAnyFeature(TargetAttr target, StringRef features) {
  llvm::StringMap<bool> present;
  llvm::AMDGPU::fillAMDGPUFeatureMap(target.getChipInfo().processor,
                                     llvm::Triple(targetTriple), present);
  for (StringRef feature : llvm::split(target.getFeatures(), ','))
    if (!feature.empty())
      present[feature.drop_front()] = feature.front() == '+';
  return llvm::any_of(llvm::split(features, ' '),
                      [&](StringRef name) { return present.lookup(name); });
}

/// The start of the names of a family of operations, and the features of which
/// it needs one. The first entry that fits counts.
constexpr std::pair<StringLiteral, StringLiteral> families[] = {
    {"amdgpu.ext_packed_fp8", "fp8-conversion-insts"},
    {"amdgpu.mfma", "mai-insts"},
    {"amdgpu.packed_stoch_round_fp8", "fp8-conversion-insts"},
    {"amdgpu.packed_trunc_2xfp8", "fp8-conversion-insts"},
    {"amdgpu.permlane_swap", "permlane16-swap"},
    {"amdgpu.sparse_mfma", "gfx940-insts"},
    {"amdgpu.wmma", "gfx11-insts"},
    {"gpu.cluster_", "clusters"},
    {"rocdl.cluster.", "clusters"},
    {"rocdl.cvt.pkrtz", "gfx9-insts"},
    {"rocdl.cvt.scale.", "gfx1250-insts"},
    {"rocdl.cvt.scalef32.", "gfx950-insts gfx1250-insts"},
    {"rocdl.cvt.", "fp8-conversion-insts"},
    {"rocdl.ds.atomic.", "gfx1250-insts"},
    {"rocdl.ds.load.tr", "gfx1250-insts"},
    {"rocdl.ds.read.tr", "gfx950-insts"},
    {"rocdl.flat.prefetch", "vmem-pref-insts"},
    {"rocdl.global.load.async.", "gfx1250-insts"},
    {"rocdl.global.load.tr", "gfx12-insts"},
    {"rocdl.global.prefetch", "vmem-pref-insts"},
    {"rocdl.mfma.scale.", "gfx950-insts"},
    {"rocdl.mfma.", "mai-insts"},
    {"rocdl.permlane16.swap", "permlane16-swap"},
    {"rocdl.permlane32.swap", "permlane32-swap"},
    {"rocdl.permlanex16", "gfx10-insts"},
    {"rocdl.s.barrier.", "gfx12-insts"},
    {"rocdl.s.get.", "gfx12-insts"},
    {"rocdl.s.wait.asynccnt", "gfx1250-insts"},
    {"rocdl.s.wait.tensorcnt", "gfx1250-insts"},
    {"rocdl.s.wait.", "gfx12-insts"},
    {"rocdl.s.wakeup.barrier", "s-wakeup-barrier-inst"},
    {"rocdl.smfmac.", "gfx940-insts"},
    {"rocdl.tanh", "tanh-insts"},
    {"rocdl.tensor.", "gfx1250-insts"},
    {"rocdl.wmma.scale", "gfx1250-insts"},
    {"rocdl.wmma.", "gfx11-insts"},
};

/// Whether the chip has the form of `op` that its types and attributes ask for.
static bool hasForm(Operation *op, TargetAttr target) {
  using amdgpu::DPPPerm;
  if (auto dpp = dyn_cast<amdgpu::DPPOp>(op))
    return !llvm::is_contained({DPPPerm::row_bcast_15, DPPPerm::row_bcast_31,
                                DPPPerm::wave_rol, DPPPerm::wave_ror,
                                DPPPerm::wave_shl, DPPPerm::wave_shr},
                               dpp.getKind()) ||
           !hasAnyFeature(target, "gfx10-insts");
  if (auto swap = dyn_cast<amdgpu::PermlaneSwapOp>(op))
    return swap.getRowLength() < target.getEffectiveWaveSize();
  if (isa<ROCDL::FMed3Op, ROCDL::ROCDLCos, ROCDL::ROCDLExp, ROCDL::ROCDLExp2,
          ROCDL::ROCDLLog, ROCDL::ROCDLSin, ROCDL::ROCDLTanh>(op))
    return !getElementTypeOrSelf(op->getResult(0)).isF64();
  return true;
}

LogicalResult kabi::checkChipHas(Operation *op, TargetAttr target) {
  if (!isa_and_nonnull<amdgpu::AMDGPUDialect, gpu::GPUDialect,
                       ROCDL::ROCDLDialect>(op->getDialect()))
    return success();
  const auto *family = llvm::find_if(families, [&](const auto &entry) {
    return op->getName().getStringRef().starts_with(entry.first);
  });
  if ((family == std::end(families) || hasAnyFeature(target, family->second)) &&
      hasForm(op, target))
    return success();
  return op->emitOpError("needs an instruction that ")
         << target.getChipInfo().processor << " does not have";
}

static StringRef getFeaturesFor(amdgpu::RawBufferAtomicFaddOp op) {
  Type element = getElementTypeOrSelf(op.getValue());
  if (element.isBF16())
    return "atomic-buffer-pk-add-bf16-inst";
  return element.isF16() ? "mai-insts atomic-buffer-global-pk-add-f16-insts"
                         : "mai-insts atomic-fadd-rtn-insts";
}

static StringRef getFeaturesFor(amdgpu::RawBufferAtomicFmaxOp op) {
  return op.getValue().getType().isF64() ? "atomic-fmin-fmax-global-f64"
                                         : "atomic-fmin-fmax-global-f32";
}

/// Compares and swaps where the chip lacks the atomic instruction.
template <typename OpT, typename ArithmeticOp>
static void emulateAtomic(RewritePatternSet &patterns, TargetAttr target) {
  auto rewrite = [=](OpT op, PatternRewriter &rewriter) {
    if (hasAnyFeature(target, getFeaturesFor(op)))
      return rewriter.notifyMatchFailure(op, "the chip can do this");
    Emitter emit(op, rewriter);
    Type type = op.getValue().getType();
    auto access = [&](auto tag, auto... values) {
      return emit.make<decltype(tag)>(
          type, values..., op.getMemref(), op.getIndices(),
          op.getBoundsCheckAttr(), op.getIndexOffsetAttr(), op.getSgprOffset());
    };
    Type bits = emit.getIntegerType(getTypeLayout(type).bits);
    emit.repeat(
        {access(amdgpu::RawBufferLoadOp()), emit.integer(emit.getI1Type(), 1)},
        [&](ValueRange state) -> Emitter::Values {
          Value old = state[0];
          Value found =
              access(amdgpu::RawBufferAtomicCmpswapOp(),
                     emit.make<ArithmeticOp>(old, op.getValue()), old);
          Value oldBits = emit.make<LLVM::BitcastOp>(bits, old);
          return {found, emit.compare(Emitter::Predicate::ne, oldBits,
                                      emit.make<LLVM::BitcastOp>(bits, found))};
        });
    rewriter.eraseOp(op);
    return success();
  };
  patterns.add<FunctionPattern<OpT>>(patterns.getContext(), /*benefit=*/1,
                                     rewrite);
}

void kabi::populateBufferAtomicPatterns(RewritePatternSet &patterns,
                                        TargetAttr target) {
  emulateAtomic<amdgpu::RawBufferAtomicFaddOp, arith::AddFOp>(patterns, target);
  emulateAtomic<amdgpu::RawBufferAtomicFmaxOp, arith::MaxNumFOp>(patterns,
                                                                 target);
}
