//===- Heap.h - Suiting malloc to a compiler --------------------*- C++ -*-===//

#ifndef KABI_SUPPORT_HEAP_H
#define KABI_SUPPORT_HEAP_H

namespace kabi {

/// Spares the process page faults, at the price of a few megabytes. This is for
/// a tool's `main`, as it holds for the whole process.
void tuneHeap();

} // namespace kabi

#endif // KABI_SUPPORT_HEAP_H
