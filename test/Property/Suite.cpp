//===- Suite.cpp - A module of random kernels -----------------------------===//

#include "Writer.h"
#include "kabi/Target/Backend.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::property;

Recipe::Recipe(uint64_t seed, bool hasIndices)
    : seed(seed), hasIndices(hasIndices),
      address(exec::DeviceMemory().allocate("", {})) {
  Random random = Random(seed).fork(UINT64_MAX);
  frontEnd =
      random.pick({FrontEnd::LLVMIR, FrontEnd::LLVMIR, FrontEnd::LLVMFunc,
                   FrontEnd::GpuFunc, FrontEnd::Dialect});
  target.chip =
      random.pick({"gfx908", "gfx90a", "gfx90a:xnack-", "gfx942", "gfx942",
                   "gfx942:sramecc+:xnack+", "gfx950", "gfx1030", "gfx1100",
                   "gfx1201", "gfx1250", "gfx1250"});
  target.abi = random.pick({"preserve", "reorder", "pack", "pack"});
  // v4 has no sizes of the grid for gfx1250.
  target.codeObjectVersion =
      random.pick({target.chip == "gfx1250" ? 5 : 4, 5, 6, 6});
  sourceVersion = frontEnd == FrontEnd::LLVMIR && random.oneIn(4)
                      ? random.between(4, 6)
                      : target.codeObjectVersion;
  target.hostExtension = target.abi == "pack" && random.oneIn(3);
  target.keepFlat = random.oneIn(8);
  if (random.oneIn(3))
    target.maxPreload = random.below(16);
  if (llvm::is_contained({"gfx1030", "gfx1100", "gfx1201"}, target.chip) &&
      random.oneIn(3))
    target.waveSize = 64;
  if (frontEnd >= FrontEnd::GpuFunc && random.oneIn(4))
    indexBits = 32;
  if (hasIndices ? !random.oneIn(16) : target.abi == "pack" && random.oneIn(2))
    target.abi = "precompute";
}

std::string Recipe::getFlags() const {
  return llvm::formatv("--chip={0} --abi={1} --code-object-version={2} "
                       "--wave-size={3} --max-preload={4}{5}{6}",
                       target.chip, target.abi, target.codeObjectVersion,
                       target.waveSize, target.maxPreload.getValueOr(-1),
                       target.hostExtension ? " --host-extension" : "",
                       target.keepFlat ? " --keep-flat" : "");
}

static void printAsLLVMIR(gpu::GPUModuleOp kernels, unsigned version,
                          raw_ostream &os) {
  OwningOpRef<ModuleOp> plain = ModuleOp::create(kernels.getLoc());
  plain->getBodyRegion().takeBody(kernels.getBodyRegion());
  llvm::Triple triple("amdgcn-amd-amdhsa");
  (*plain)->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(kernels.getContext(), triple.computeDataLayout()));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(*plain, context);
  if (!module)
    return;
  module->setTargetTriple(triple);
  setCodeObjectVersion(*module, version);
  os << *module;
}

Suite property::generate(const Recipe &recipe, MLIRContext &context) {
  context.loadDialect<KABIDialect, arith::ArithDialect, DLTIDialect,
                      gpu::GPUDialect, LLVM::LLVMDialect, memref::MemRefDialect,
                      ROCDL::ROCDLDialect>();
  OpBuilder builder(&context);
  OwningOpRef<gpu::GPUModuleOp> module =
      gpu::GPUModuleOp::create(builder, builder.getUnknownLoc(), "kernels");
  if (recipe.indexBits != 64)
    module.get()->setAttr(
        DLTIDialect::kDataLayoutAttrName,
        DataLayoutSpecAttr::get(
            &context, {DataLayoutEntryAttr::get(
                          builder.getIndexType(),
                          builder.getI32IntegerAttr(recipe.indexBits))}));
  Suite suite;
  for (unsigned index = 0; index < recipe.numKernels; ++index)
    if (recipe.onlyKernel.value_or(index) == index) {
      Writer writer(recipe, *module, index);
      suite.samples.push_back(recipe.hasIndices ? writer.writeIndices()
                                                : writer.writeProbes());
    }

  llvm::raw_string_ostream os(suite.source);
  bool isLLVM = recipe.frontEnd == FrontEnd::LLVMIR;
  suite.fileName = isLLVM ? "random.ll" : "random.mlir";
  module->print(os, OpPrintingFlags().assumeVerified());
  if (!isLLVM)
    return suite;
  if (recipe.sourceVersion == recipe.target.codeObjectVersion)
    suite.twin = suite.source;
  suite.source.clear();
  printAsLLVMIR(*module, recipe.sourceVersion, os);
  return suite;
}
