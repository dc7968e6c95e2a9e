#include "../rocprim.hip"
#include "recorder.h"

extern "C" void launchAll() {
  size_t storage = 1 << 30;
  go(fresh, storage, fresh, fresh, fresh, fresh, fresh, fresh, 1000000);
}
