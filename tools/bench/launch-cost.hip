// Counts the instructions that the calling thread runs to launch each kernel
// that standard input names. It prints a line for each: the count on the null
// stream, then on a stream of the program's own. x86-64 only.
//
// The arguments are not meaningful, so both streams are held up for good, and
// no kernel ever starts.

#include <hip/hip_runtime.h>

#include <algorithm>
#include <csignal>
#include <dlfcn.h>
#include <iostream>
#include <unistd.h>
#include <vector>
#include <x86intrin.h>

static volatile long steps;

static void must(hipError_t status) {
  if (status == hipSuccess)
    return;
  std::cerr << hipGetErrorString(status) << '\n';
  _exit(1);
}

/// With the trap flag set, each instruction raises SIGTRAP.
static long countLaunch(const void *handle, void **arguments,
                        hipStream_t stream) {
  constexpr unsigned trapFlag = 0x100;
  steps = 0;
  __writeeflags(__readeflags() | trapFlag);
  hipError_t status = hipLaunchKernel(handle, 1, 64, arguments, 0, stream);
  __writeeflags(__readeflags() & ~trapFlag);
  must(status);
  return steps;
}

int main() {
  void *memory;
  hipStream_t streams[2] = {};
  must(hipMalloc(&memory, 1 << 20));
  must(hipStreamCreateWithFlags(&streams[1], hipStreamNonBlocking));
  std::vector<void *> value(1024, memory), arguments(64, value.data());
  std::signal(SIGTRAP, [](int) { steps = steps + 1; });
  for (hipStream_t stream : streams)
    must(hipStreamAddCallback(
        stream,
        [](hipStream_t, hipError_t, void *) {
          while (true)
            pause();
        },
        nullptr, 0));

  for (std::string name; std::getline(std::cin, name);) {
    const void *handle = dlsym(RTLD_DEFAULT, name.c_str());
    // A few kernels are instantiated on the device's side alone.
    if (!handle)
      continue;
    for (hipStream_t stream : streams) {
      // The first launch loads the kernel, and a few refill HIP's pools.
      must(hipLaunchKernel(handle, 1, 64, arguments.data(), 0, stream));
      long counts[3];
      for (long &count : counts)
        count = countLaunch(handle, arguments.data(), stream);
      std::sort(std::begin(counts), std::end(counts));
      std::cout << counts[1] << ' ';
    }
    std::cout << std::endl;
  }
  _exit(0);
}
