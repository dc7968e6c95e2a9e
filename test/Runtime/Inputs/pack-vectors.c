// Prints each vector's segment twice: from the generated header, and from the
// runtime library. The code object is on standard input.

#include <kabi-c/Runtime.h>
#include <stdio.h>

static void printBytes(const void *bytes, char end) {
  for (size_t i = 0; i < kabi_size_k; ++i)
    printf("%02x", ((const unsigned char *)bytes)[i]);
  putchar(end);
}

int main(void) {
  static char object[1 << 20];
  KabiPlan *plan;
  if (kabiPlanOpen(object, fread(object, 1, sizeof object, stdin), &plan, NULL,
                   0))
    return 1;
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; ++i) {
    const uint64_t *vector = vectors[i];
    const void *out = (const void *)0x1000;
    kabi_Args_k segment;
    kabi_pack_k(&segment, (int64_t)vector[0], (int64_t)vector[1], out);
    printBytes(&segment, ' ');

    char buffer[kabi_size_k];
    const void *arguments[] = {&vector[0], &vector[1], &out};
    if (kabiKernelPack(kabiPlanFindKernel(plan, "k"), arguments, 3, buffer,
                       sizeof buffer))
      return 1;
    printBytes(buffer, '\n');
  }
  kabiPlanClose(plan);
}
