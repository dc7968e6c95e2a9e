//===- PackLayouts.h - The kernels that the pack benchmark uses -*- C++ -*-===//

#ifndef KABI_TOOLS_BENCH_PACKLAYOUTS_H
#define KABI_TOOLS_BENCH_PACKLAYOUTS_H

#include "kabi/Runtime/Plan.h"

namespace kabi::bench {

/// Returns kernels named `<signature>_<mode>`, for these signatures:
///  - args4: (i32, f32, ptr, ptr);
///  - args4hidden: the same in a kernel that reads its block size;
///  - args16, args64: (ptr, i32, ptr, f32, i64, i32, i32, i1), repeated;
///  - struct400: one struct, a quarter of which is live, in 16 separate fields.
/// All scalar arguments are live, which is the worst case for `pack`.
plan::Plan makePackLayouts();

} // namespace kabi::bench

#endif // KABI_TOOLS_BENCH_PACKLAYOUTS_H
