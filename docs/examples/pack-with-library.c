// Packs a launch of `scale`, from the code object on standard input.

#include <kabi-c/Runtime.h>
#include <stdio.h>

int main(void) {
  static char object[1 << 20];
  size_t size = fread(object, 1, sizeof object, stdin);

  KabiPlan *plan;
  char message[256];
  if (kabiPlanOpen(object, size, &plan, message, sizeof message)) {
    fprintf(stderr, "%s\n", message);
    return 1;
  }
  const KabiKernel *kernel = kabiPlanFindKernel(plan, "scale");
  if (!kernel) {
    fprintf(stderr, "there is no kernel named scale\n");
    kabiPlanClose(plan);
    return 1;
  }

  float factor = 2;
  int64_t unused = 0;
  void *data = NULL; // From hipMalloc, in a real launch.
  const void *arguments[] = {&factor, &unused, &data};
  char buffer[64];
  void *params[8];
  KabiStatus status = kabiKernelPackParams(kernel, arguments, 3, buffer,
                                           sizeof buffer, params, 8);
  printf("%s: %zu bytes, %zu params: %s\n", kabiKernelGetSymbol(kernel),
         kabiKernelGetSegmentSize(kernel), kabiKernelGetNumParams(kernel),
         kabiStatusGetMessage(status));
  kabiPlanClose(plan);
  return status != KabiSuccess;
}
