//===- SoftFloat.h - Converting floats by their bits ------------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_BODIES_SOFTFLOAT_H
#define KABI_LIB_CONVERSION_BODIES_SOFTFLOAT_H

#include "Emitter.h"

namespace kabi {

/// Returns the `f32` that equals a float of 8 bits or fewer.
mlir::Value widenInSoftware(Emitter &emit, mlir::Value value);

/// Rounds `value`, once, to a type `element` of 32 bits or fewer. What is too
/// large becomes infinite, or NaN in a format without infinities, or the
/// largest number in one without either.
mlir::Value roundInSoftware(Emitter &emit, mlir::Value value,
                            mlir::Type element, mlir::arith::RoundingMode mode);

} // namespace kabi

#endif // KABI_LIB_CONVERSION_BODIES_SOFTFLOAT_H
