//===- check-rules.c - HIP's rules, by the header and by the library ------===//

#include "hip-example.h"
#include "kabi-c/Runtime.h"
#include "rules.h"

static hipModule_t module;
static KabiPlan *plan;

static const char *launch(const char *symbol, void *buffer, size_t size) {
  hipFunction_t function;
  check(hipModuleGetFunction(&function, module, symbol));
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, buffer,
                   HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  return hipGetErrorString(
      hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
}

static void printRules(const char *name, const char *symbol, size_t extra,
                       bool accepts(const uint32_t *, const uint16_t *)) {
  const KabiKernel *kernel = kabiPlanFindKernel(plan, name);
  size_t size = kabiKernelGetSegmentSize(kernel);
  char buffer[16] = {0};
  printf("%s: extra %zu and %zu, of %zu bytes: %s\n", name, extra,
         kabiKernelGetExtraSize(kernel), size, launch(symbol, buffer, extra));
  printf("%s: segment's size: %s\n", name, launch(symbol, buffer, size));
  for (uint32_t grid = 6; grid <= 7; ++grid) {
    KabiDispatch dispatch = {
        .gridSize = {4, 1, grid}, .groupSize = {4, 1, 2}, .dimensions = 3};
    printf("%s: %u by 2: %d, %s\n", name, grid,
           accepts(dispatch.gridSize, dispatch.groupSize),
           kabiStatusGetMessage(
               kabiKernelFillHiddenFields(kernel, &dispatch, buffer, size)));
  }
}

int main(void) {
  static char object[1 << 16];
  size_t size = fread(object, 1, sizeof object, stdin);
  require(!kabiPlanOpen(object, size, &plan, NULL, 0), "there is no plan");
  check(hipModuleLoadData(&module, object));
  printRules("whole", kabi_symbol_whole, kabi_extra_whole, kabi_accepts_whole);
  printRules("partial", kabi_symbol_partial, kabi_extra_partial,
             kabi_accepts_partial);
  return 0;
}
