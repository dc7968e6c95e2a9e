//===- LibraryControls.cpp - How the device libraries compile -------------===//

#include "LibraryControls.h"

#include "kabi/LLVMIR/ModuleSplit.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace kabi;

static constexpr StringLiteral finiteName = "__oclc_finite_only_opt";
static constexpr StringLiteral unsafeName = "__oclc_unsafe_math_opt";
static constexpr StringLiteral exactRootName =
    "__oclc_correctly_rounded_sqrt32";

/// A call that yields no float has no flags, so its caller must speak for it.
static bool callerHas(const CallInst *call, StringRef name) {
  return call->getFunction()->getFnAttribute(name).getValueAsString() == "true";
}

static bool isFinite(const CallInst *call) {
  return callerHas(call, "no-infs-fp-math") &&
         callerHas(call, "no-nans-fp-math") &&
         (!isa<FPMathOperator>(call) ||
          (call->hasNoInfs() && call->hasNoNaNs()));
}

static bool isUnsafe(const CallInst *call) {
  return callerHas(call, "no-signed-zeros-fp-math") &&
         (!isa<FPMathOperator>(call) ||
          (call->hasAllowReassoc() && call->hasAllowReciprocal() &&
           call->hasNoSignedZeros() && call->hasApproxFunc()));
}

static bool isFloatRoot(const CallInst *call) {
  StringRef name = call->getCalledOperand()->getName();
  return call->getType()->getScalarType()->isFloatTy() &&
         (name == "__ocml_sqrt_f32" || name.starts_with("_Z4sqrt"));
}

/// OpenCL allows a root an error of 3 ulp, and the library takes that much.
static bool mayBeInexact(const CallInst *root) {
  return cast<FPMathOperator>(root)->getFPAccuracy() >= 3;
}

MathFlags kabi::getAllowedMath(const Module &module) {
  // Library code that is here already has callers that would not be asked.
  for (StringRef name : {finiteName, unsafeName, exactRootName})
    if (const GlobalVariable *control = module.getNamedGlobal(name);
        control && control->isDeclaration() && !control->use_empty())
      return MathFlags::None;

  SmallVector<const CallInst *> calls;
  for (const Function &function : module) {
    if (!function.isDeclaration() || function.isIntrinsic())
      continue;
    for (const Use &use : function.uses()) {
      const auto *call = dyn_cast<CallInst>(use.getUser());
      if (!call || !call->isCallee(&use))
        return MathFlags::None;
      calls.push_back(call);
    }
  }
  auto flagIfAll = [](MathFlags flag, auto &&range, auto allows) {
    return !range.empty() && all_of(range, allows) ? flag : MathFlags::None;
  };
  return flagIfAll(MathFlags::FiniteOnly, calls, isFinite) |
         flagIfAll(MathFlags::UnsafeMath, calls, isUnsafe) |
         flagIfAll(MathFlags::UnsafeSqrt, make_filter_range(calls, isFloatRoot),
                   mayBeInexact);
}

/// The library takes any chip that it does not list to have instructions for
/// dot products. On one that lacks them, it must run its code for gfx900.
static void avoidMissingDotProducts(Module &module, const Chip &chip) {
  GlobalVariable *isa = module.getNamedGlobal("__oclc_ISA_version");
  if (!isa)
    return;
  for (User *user : isa->users()) {
    auto *load = dyn_cast<LoadInst>(user);
    if (!load || !load->getType()->isIntegerTy(32))
      continue;
    StringRef name = load->getFunction()->getName();
    if (name.consume_front("__ockl_") && name.substr(1).starts_with("dot") &&
        !chip.hasFeature(name == "fdot2" ? "dot10-insts" : "dot7-insts"))
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), 9000));
  }
}

void kabi::defineLibraryControls(Module &module, TargetAttr target,
                                 MathFlags allowed) {
  auto define = [&](StringRef name, unsigned value, bool overrides) {
    GlobalVariable *global = module.getNamedGlobal(name);
    if (!global || !global->getValueType()->isIntegerTy() ||
        !(overrides || global->isDeclaration()))
      return;
    global->setInitializer(ConstantInt::get(global->getValueType(), value));
    global->setConstant(true);
  };
  // The input may have made these choices itself.
  auto has = [&](MathFlags flag) {
    return bitEnumContainsAny(target.getMath() | allowed, flag);
  };
  define("__oclc_ABI_version", 100 * *getCodeObjectVersion(module), false);
  define(exactRootName, !has(MathFlags::UnsafeSqrt), false);
  define("__oclc_daz_opt", has(MathFlags::Daz), false);
  define(finiteName, has(MathFlags::FiniteOnly), false);
  define(unsafeName, has(MathFlags::UnsafeMath), false);
  // These describe the machine, also to IR that was made for another.
  unsigned waveSize = target.getEffectiveWaveSize();
  define("__oclc_ISA_version", target.getChipInfo().isaVersion, true);
  define("__oclc_wavefrontsize64", waveSize == 64, true);
  define("__oclc_wavefrontsize_log2", Log2_32(waveSize), true);

  // Each unit has its own.
  for (GlobalVariable &control :
       make_filter_range(module.globals(), isLibraryControl)) {
    if (control.isDeclaration())
      continue;
    control.setLinkage(GlobalValue::InternalLinkage);
    control.setComdat(nullptr);
  }
  avoidMissingDotProducts(module, target.getChipInfo());
}
