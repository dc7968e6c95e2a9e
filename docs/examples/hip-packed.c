// Launches `scale` by its plan, from the code object on standard input.

#include "hip-example.h"

#include <kabi-c/Runtime.h>

int main(void) {
  static char object[1 << 20];
  size_t size = fread(object, 1, sizeof object, stdin);
  KabiPlan *plan;
  char message[256];
  require(!kabiPlanOpen(object, size, &plan, message, sizeof message), message);
  const KabiKernel *kernel = kabiPlanFindKernel(plan, "scale");
  require(kernel != NULL, "there is no kernel named scale");

  hipModule_t module;
  hipFunction_t function;
  check(hipModuleLoadData(&module, object));
  check(hipModuleGetFunction(&function, module, kabiKernelGetSymbol(kernel)));

  float factor = 2.5F;
  int64_t unused = -1;
  void *data = createData();
  const void *arguments[] = {&factor, &unused, &data};
  char buffer[64];
  void *params[8];
  KabiStatus status = kabiKernelPackParams(kernel, arguments, 3, buffer,
                                           sizeof buffer, params, 8);
  require(status == KabiSuccess, kabiStatusGetMessage(status));
  check(hipModuleLaunchKernel(function, 1, 1, 1, NumElements, 1, 1, 0, NULL,
                              params, NULL));

  printf("%s: ", kabiKernelGetSymbol(kernel));
  int wrong = countWrong(data, factor);
  check(hipModuleUnload(module));
  kabiPlanClose(plan);
  return wrong != 0;
}
