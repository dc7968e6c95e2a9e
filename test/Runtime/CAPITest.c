//===- CAPITest.c - The runtime library, used from C ----------------------===//

#include "kabi-c/Runtime.h"

#include <stdio.h>

static void printSignature(const KabiKernel *kernel) {
  printf("%s is %s: abi %d, %zu bytes aligned to %zu, %zu params\n",
         kabiKernelGetName(kernel), kabiKernelGetSymbol(kernel),
         kabiKernelGetAbi(kernel), kabiKernelGetSegmentSize(kernel),
         kabiKernelGetSegmentAlign(kernel), kabiKernelGetNumParams(kernel));
  const KabiArgument *argument;
  for (size_t i = 0; (argument = kabiKernelGetArgument(kernel, i)); ++i)
    printf("%zu of %zu: %s: %s, kind %d, size %u, align %u, bits %u, rank %d\n",
           i, kabiKernelGetNumArguments(kernel), argument->name, argument->type,
           argument->kind, argument->size, argument->align, argument->bits,
           argument->memrefRank);
}

static void printLaunch(const KabiKernel *kernel) {
  uint64_t allocated = 1, aligned = 0x1122334455667788,
           offset = 0xaabbccdd00000005;
  int8_t step = -2;
  uint8_t flag = 0xff;
  const void *arguments[] = {&allocated, &aligned, &offset, &step, &flag};
  KabiDispatch dispatch = {
      .gridSize = {1000, 1, 1}, .groupSize = {320, 1, 1}, .dimensions = 1};
  unsigned char buffer[20];
  puts(kabiStatusGetMessage(
      kabiKernelPack(kernel, arguments, 4, buffer, sizeof buffer)));
  puts(kabiStatusGetMessage(
      kabiKernelPack(kernel, arguments, 5, buffer, sizeof buffer)));
  puts(kabiStatusGetMessage(
      kabiKernelFillHiddenFields(kernel, &dispatch, buffer, sizeof buffer)));
  for (size_t i = 0; i < sizeof buffer; ++i)
    printf("%02x%s", buffer[i], i % 4 == 3 ? " " : "");
  puts("");
}

int main(void) {
  static char object[1 << 16];
  size_t size = fread(object, 1, sizeof object, stdin);
  KabiPlan *plan;
  char message[128];
  KabiStatus status =
      kabiPlanOpen(object, size, &plan, message, sizeof message);
  if (status != KabiSuccess) {
    printf("%s\n%s\n", kabiStatusGetMessage(status), message);
    return 1;
  }
  printf("kernels: %zu, second: %d, by symbol: %d\n",
         kabiPlanGetNumKernels(plan), kabiPlanGetKernel(plan, 1) != NULL,
         kabiPlanFindKernel(plan, "bump.packed") != NULL);
  printSignature(kabiPlanGetKernel(plan, 0));
  printLaunch(kabiPlanFindKernel(plan, "bump"));
  kabiPlanClose(plan);
  return 0;
}
