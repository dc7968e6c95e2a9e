//===- WritePackHeader.cpp - Prints the pack benchmark's header -----------===//

#include "PackLayouts.h"
#include "kabi/Object/PlanHeader.h"
#include "llvm/Support/raw_ostream.h"

int main() { kabi::emitHeader(kabi::bench::makePackLayouts(), llvm::outs()); }
