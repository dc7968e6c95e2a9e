// clang-format off
// The union's first member has a hole where the second has data.
union U { struct { char tag; double wide; } s; int words[4]; };
struct Flags { int a : 3; unsigned b : 11; bool c : 1; };
struct alignas(128) Closure {
  U u; Flags f; int *out;
  __attribute__((device, noinline)) int word(int i) const { return u.words[i]; }
};
extern "C" __attribute__((global)) void unpack(char pick, Closure c) {
  c.out[0] = c.word(pick);
  c.out[1] = c.u.words[0] + c.u.words[1] + c.u.words[2] + c.u.words[3];
  c.out[2] = c.f.a; c.out[3] = c.f.b; c.out[4] = c.f.c;
}

// DEFINE: %{clang} = clang -x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx942 -S -emit-llvm %s
// The closure stays whole, and copies of its fields must not push it to the
// next multiple of its alignment.
// RUN: %{clang} -O0 -o %t.ll && %figures %t.ll | FileCheck %s
// CHECK: reorder unpack: segment=132
// CHECK: pack unpack: segment=132
// RUN: kabi-compile %t.ll --chip=gfx942 --abi=precompute | kabi-inspect - | FileCheck %s --check-prefix=COMPUTED
// COMPUTED: kernarg bytes 152,
// RUN: %{clang} -O3 -o %t.ll && %figures %t.ll | FileCheck %s
