// Launches `scale` as any HIP program would, from the code object on standard
// input. It knows nothing of kabi.

#include "hip-example.h"

#include <stdint.h>

int main(void) {
  static char object[1 << 20];
  require(fread(object, 1, sizeof object, stdin) != 0, "the input is empty");
  hipModule_t module;
  hipFunction_t function;
  check(hipModuleLoadData(&module, object));
  check(hipModuleGetFunction(&function, module, "scale"));

  float factor = 2.5F;
  int64_t unused = -1;
  void *data = createData();
  void *params[] = {&factor, &unused, &data};
  check(hipModuleLaunchKernel(function, 1, 1, 1, NumElements, 1, 1, 0, NULL,
                              params, NULL));

  printf("scale: ");
  int wrong = countWrong(data, factor);
  check(hipModuleUnload(module));
  return wrong != 0;
}
