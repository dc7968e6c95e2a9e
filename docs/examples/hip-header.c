// Launches `scale` through its generated header and HIP's `extra` buffer, from
// the code object on standard input.

#include "hip-example.h"
#include "scale.h"

int main(void) {
  static char object[1 << 20];
  require(fread(object, 1, sizeof object, stdin) != 0, "the input is empty");
  hipModule_t module;
  hipFunction_t function;
  check(hipModuleLoadData(&module, object));
  check(hipModuleGetFunction(&function, module, kabi_symbol_scale));

  float factor = 2.5F;
  void *data = createData();
  kabi_Args_scale args;
  kabi_pack_scale(&args, factor, -1, data);
  size_t size = kabi_extra_scale;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &args,
                   HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  check(hipModuleLaunchKernel(function, 1, 1, 1, NumElements, 1, 1, 0, NULL,
                              NULL, extra));

  printf("scale: ");
  int wrong = countWrong(data, factor);
  check(hipModuleUnload(module));
  return wrong != 0;
}
