//===- Access.h - Run loads and stores --------------------------*- C++ -*-===//

#ifndef KABI_TEST_MACHINECODE_ACCESS_H
#define KABI_TEST_MACHINECODE_ACCESS_H

#include "Wave.h"

namespace kabi::machine_code {

/// Runs `inst` if it is a known load or store, and returns whether it is.
bool runAccess(const Instruction &inst, Wave &wave);

} // namespace kabi::machine_code

#endif // KABI_TEST_MACHINECODE_ACCESS_H
