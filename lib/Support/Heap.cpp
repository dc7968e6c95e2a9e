//===- Heap.cpp - Suiting malloc to a compiler ----------------------------===//

#include "kabi/Support/Heap.h"

#include <malloc.h>
#include <sys/mman.h>

void kabi::tuneHeap() {
  // The code generator takes and frees megabytes for each unit, which glibc
  // would give back to the system, to fault in again.
  constexpr int megabyte = 1 << 20, largestBlock = 32 * megabyte;
  mallopt(M_MMAP_THRESHOLD, largestBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * largestBlock);
  // A small compile fits into the pages that this block leaves behind.
  constexpr int hugePage = 2 * megabyte, size = 8 * hugePage;
  void *block = memalign(hugePage, size);
  madvise(block, size, MADV_HUGEPAGE);
  free(block);
}
