//===- check-headers.c - Generated headers against the C API --------------===//
//
// Compiles as C and as C++, beside the output of kabi-write-header-test.
//
//===----------------------------------------------------------------------===//

#include "first.h"
#include "kabi-c/Runtime.h"
#include "second.h"
// A second inclusion must be harmless.
#include "first.h"

#include <stdio.h>
#include <stdlib.h>

enum { maxArguments = 64, maxSize = 1 << 16, filler = 0x5a };
static const void *arguments[maxArguments];
static KabiPlan *plan;
static size_t numChecked;

static void makeArguments(void) {
  for (size_t i = 0; i < maxArguments; ++i) {
    unsigned char *bytes = (unsigned char *)malloc(512);
    for (size_t j = 0; j < 512; ++j)
      bytes[j] = (unsigned char)rand();
    arguments[i] = bytes;
  }
}

static void compare(size_t index, const char *symbol, size_t size, size_t align,
                    void *args, void **params) {
  static char expected[maxSize];
  static void *expectedParams[maxSize];
  const KabiKernel *kernel = kabiPlanGetKernel(plan, index);
  assert(kabiKernelPackParams(kernel, arguments,
                              kabiKernelGetNumArguments(kernel), expected,
                              maxSize, expectedParams, maxSize) == KabiSuccess);
  assert(strcmp(symbol, kabiKernelGetSymbol(kernel)) == 0);
  assert(size == kabiKernelGetSegmentSize(kernel));
  assert(align == kabiKernelGetSegmentAlign(kernel));
  assert(memcmp(args, expected, size) == 0);
  for (size_t i = 0; i < kabiKernelGetNumParams(kernel); ++i)
    assert((char *)params[i] - (char *)args ==
           (char *)expectedParams[i] - expected);
  ++numChecked;
}

#define VALUE(type, index) (*(type const *)arguments[index])
#define CHECK(index, name, call)                                               \
  {                                                                            \
    kabi_Args_##name args;                                                     \
    memset(&args, filler, sizeof args);                                        \
    kabi_pack_##name call;                                                     \
    kabi_Params_##name params = kabi_params_##name(&args);                     \
    compare(index, kabi_symbol_##name, kabi_size_##name, kabi_align_##name,    \
            &args, params.pointers);                                           \
  }

int main(void) {
  static char stored[1 << 22];
  size_t size = fread(stored, 1, sizeof stored, stdin);
  assert(kabiPlanOpenStored(stored, size, &plan, NULL, 0) == KabiSuccess);
  makeArguments();
#include "calls.inc"
  assert(numChecked == kabiPlanGetNumKernels(plan));
  printf("%zu kernels agree\n", numChecked);
  return 0;
}
