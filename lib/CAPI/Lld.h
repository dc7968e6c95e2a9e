//===- Lld.h - libkabi's linker, lent to kabi's own tools -------*- C++ -*-===//

#ifndef KABI_LIB_CAPI_LLD_H
#define KABI_LIB_CAPI_LLD_H

#include <cstddef>

/// As `kabi::runLld`, for a caller with another LLVM. On failure, it gives
/// `report` the message and `state`.
extern "C" void kabiPrivateRunLld(const char *const *arguments, size_t count,
                                  void (*report)(const char *, void *),
                                  void *state);

#endif // KABI_LIB_CAPI_LLD_H
