// Compiles the kernel on standard input, and reads its launch plan.

#include "kabi-c/Compiler.h"

#include <stdio.h>

int main(void) {
  static char text[1 << 16];
  KabiInput input = {text, fread(text, 1, sizeof text, stdin), "<stdin>"};
  KabiOption options[] = {{"chip", "gfx942"}, {"abi", "pack"}};
  KabiResult *result = kabiCompile(input, KabiOutputCodeObject, options, 2);
  for (size_t i = 0; i < kabiResultGetNumDiagnostics(result); ++i) {
    const KabiDiagnostic *item = kabiResultGetDiagnostic(result, i);
    printf("%s:%u:%u: %s\n", item->file, item->line, item->column,
           item->message);
  }

  KabiPlan *plan = NULL;
  if (kabiResultSucceeded(result))
    kabiPlanOpen(kabiResultGetData(result), kabiResultGetSize(result), &plan,
                 NULL, 0);
  kabiResultDestroy(result);
  if (!plan)
    return 1;
  const KabiKernel *kernel = kabiPlanGetKernel(plan, 0);
  printf("%s takes %zu bytes\n", kabiKernelGetSymbol(kernel),
         kabiKernelGetSegmentSize(kernel));
  kabiPlanClose(plan);
  return 0;
}
