// Packs a launch of `scale`, through the header that kabi-compile generates.

#include "scale.h"

#include <stdio.h>

int main(void) {
  void *data = NULL; // From hipMalloc, in a real launch.
  kabi_Args_scale args;
  kabi_pack_scale(&args, 2.0f, 0, data);
  kabi_Params_scale params = kabi_params_scale(&args);
  printf("%s: %d bytes, %zu params\n", kabi_symbol_scale, kabi_size_scale,
         sizeof params.pointers / sizeof(void *));
  return 0;
}
