//===- PackBenchmark.cpp - The host's cost of packing one launch ----------===//
//
// The C API runs beside a copy loop like the HIP runtime's, and the generated
// header beside a struct filled by hand. Both peers write the stock layout, and
// neither checks a size nor zeroes padding or hidden fields, as kabi does.
//
// Given a file of launches and some code objects, it times the C API on those.
//
//===----------------------------------------------------------------------===//

#include "PackKernels.inc"
#include "PackLayouts.h"
#include "kabi/Runtime/Handles.h"

#include <benchmark/benchmark.h>
#include <cstring>
#include <fstream>

using namespace kabi;

static constexpr size_t maxArguments = 64;
static constexpr size_t bufferSize = 512;

namespace {
struct Struct400 {
  int64_t fields[50];
};

/// The callers' variables, from which the typed packers read.
struct Variables {
  const void *in[8], *out[8];
  int64_t stride[8];
  int32_t n[8], m[8], k[8];
  float scale[8];
  bool flag[8];
  Struct400 big;
};

struct Stock4 {
  int32_t n;
  float scale;
  const void *in, *out;
};

template <size_t NumGroups>
struct StockGroups {
  struct {
    const void *in;
    int32_t n;
    const void *out;
    float scale;
    int64_t stride;
    int32_t m, k;
    bool flag;
  } groups[NumGroups];
};
} // namespace

// One page holds all the data, so no run suffers from stores that alias loads.
alignas(4096) static struct {
  char buffer[bufferSize];
  Variables variables;
  int64_t values[maxArguments];
  const void *arguments[maxArguments];
  void *params[maxArguments];
} memory;

template <typename Launch>
static void add(const std::string &name, Launch launch) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State &state) {
    for (auto iteration : state) {
      launch();
      benchmark::DoNotOptimize(&memory);
      benchmark::ClobberMemory();
    }
  });
}

[[gnu::noinline]] static void copyEachArgument(const plan::Kernel &stock,
                                               const void *const *arguments,
                                               char *buffer) {
  for (const plan::Slot &slot : stock.slots)
    std::memcpy(buffer + slot.offset, *arguments++, slot.size);
}

static void require(KabiStatus status) {
  if (status != KabiSuccess)
    std::abort();
}

static void addUntyped(const KabiPlan *handle, const std::string &signature) {
  const plan::Kernel *stock = &plan::unwrap(
      kabiPlanFindKernel(handle, (signature + "_preserve").c_str()));
  add(signature + "/copy-loop",
      [=] { copyEachArgument(*stock, memory.arguments, memory.buffer); });

  size_t count = stock->arguments.size();
  for (const char *mode : {"preserve", "reorder", "pack"}) {
    const KabiKernel *kernel =
        kabiPlanFindKernel(handle, (signature + "_" + mode).c_str());
    add(signature + "/c-api/" + mode, [=] {
      require(kabiKernelPack(kernel, memory.arguments, count, memory.buffer,
                             bufferSize));
    });
    add(signature + "/c-api-params/" + mode, [=] {
      require(kabiKernelPackParams(kernel, memory.arguments, count,
                                   memory.buffer, bufferSize, memory.params,
                                   maxArguments));
    });
  }
}

#define GROUP(i)                                                               \
  v.in[i], v.n[i], v.out[i], v.scale[i], v.stride[i], v.m[i], v.k[i], v.flag[i]
#define ARGS4 v.n[0], v.scale[0], v.in[0], v.out[0]
#define ARGS16 GROUP(0), GROUP(1)
#define ARGS64                                                                 \
  ARGS16, GROUP(2), GROUP(3), GROUP(4), GROUP(5), GROUP(6), GROUP(7)

#define ADD_HEADER(signature, mode, ...)                                       \
  add(#signature "/header/" #mode, [] {                                        \
    kabi_pack_##signature##_##mode(                                            \
        new (memory.buffer) kabi_Args_##signature##_##mode, __VA_ARGS__);      \
  })
#define ADD_HEADERS(signature, ...)                                            \
  ADD_HEADER(signature, preserve, __VA_ARGS__);                                \
  ADD_HEADER(signature, reorder, __VA_ARGS__);                                 \
  ADD_HEADER(signature, pack, __VA_ARGS__)

static void addTyped() {
  static constexpr const Variables &v = memory.variables;
#pragma GCC diagnostic ignored "-Wmissing-braces"
  add("args4/by-hand", [] { new (memory.buffer) Stock4{ARGS4}; });
  ADD_HEADERS(args4, ARGS4);
  ADD_HEADERS(args4hidden, ARGS4);
  add("args16/by-hand", [] { new (memory.buffer) StockGroups<2>{ARGS16}; });
  ADD_HEADERS(args16, ARGS16);
  add("args64/by-hand", [] { new (memory.buffer) StockGroups<8>{ARGS64}; });
  ADD_HEADERS(args64, ARGS64);
  add("struct400/by-hand", [] { new (memory.buffer) Struct400(v.big); });
  ADD_HEADERS(struct400, &v.big);
}

/// Each launch is a kernel's name, the size of its stock segment, a space, and
/// those bytes.
static void addLaunches(const char *launches, const std::string &object) {
  std::ifstream file(object), list(launches);
  std::string bytes(std::istreambuf_iterator<char>(file), {}), name;
  KabiPlan *opened;
  require(kabiPlanOpen(bytes.data(), bytes.size(), &opened, nullptr, 0));
  std::shared_ptr<KabiPlan> handle(opened, kabiPlanClose);
  for (size_t size; list >> name >> size;) {
    std::vector<char> stock(size);
    list.ignore().read(stock.data(), std::streamsize(size));
    auto run = [handle, name, stock](benchmark::State &state) {
      const KabiKernel *kernel = kabiPlanFindKernel(handle.get(), name.c_str());
      std::vector<const void *> arguments;
      size_t offset = 0;
      for (const plan::Argument &each : plan::unwrap(kernel).arguments) {
        offset += -offset % each.align;
        arguments.push_back(stock.data() + offset);
        offset += each.size;
      }
      for (auto iteration : state)
        require(kabiKernelPack(kernel, arguments.data(), arguments.size(),
                               memory.buffer, bufferSize));
    };
    benchmark::RegisterBenchmark((object + "/").append(name).c_str(), run);
  }
}

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  plan::Handle handle = std::move(*plan::open(bench::makePackLayouts()));
  if (argc == 1) {
    for (size_t i = 0; i < maxArguments; ++i)
      memory.arguments[i] = &memory.values[i];
    for (const char *signature :
         {"args4", "args4hidden", "args16", "args64", "struct400"})
      addUntyped(handle.get(), signature);
    addTyped();
  }
  for (int i = 2; i < argc; ++i)
    addLaunches(argv[1], argv[i]);
  return benchmark::RunSpecifiedBenchmarks() == 0;
}
