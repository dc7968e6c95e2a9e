// Calls each function of libkabi-mgpu as MLIR's host code does.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
  int32_t *allocated, *aligned;
  int64_t offset, size, stride;
} MemRef;

int hipGetDeviceCount(int *);
void mgpuSetDefaultDevice(int32_t);
void *mgpuModuleLoad(const void *, size_t);
void mgpuModuleUnload(void *);
void *mgpuModuleGetFunction(void *, const char *);
void mgpuLaunchKernel(void *, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                      intptr_t, int32_t, void *, void **, void **, size_t);
void *mgpuStreamCreate(void);
void mgpuStreamDestroy(void *);
void mgpuStreamSynchronize(void *);
void mgpuStreamWaitEvent(void *, void *);
void *mgpuEventCreate(void);
void mgpuEventDestroy(void *);
void mgpuEventRecord(void *, void *);
void mgpuEventSynchronize(void *);
void *mgpuMemAlloc(uint64_t, void *, bool);
void mgpuMemFree(void *, void *);
void *_mlir_memref_to_llvm_alloc(uint64_t);
void _mlir_memref_to_llvm_free(void *);
void mgpuMemcpy(void *, const void *, size_t, void *);
void mgpuMemset16(void *, int16_t, size_t, void *);
void mgpuMemset32(void *, int32_t, size_t, void *);
void mgpuMemHostRegister(void *, uint64_t);
void mgpuMemHostUnregister(void *);
void mgpuMemHostRegisterMemRef(int64_t, const void *, int64_t);
void mgpuMemHostUnregisterMemRef(int64_t, const void *, int64_t);
MemRef mgpuMemGetDeviceMemRef1dFloat(void *, void *, int64_t, int64_t, int64_t);
MemRef mgpuMemGetDeviceMemRef1dInt32(void *, void *, int64_t, int64_t, int64_t);

static void *kernel, *stream;

static void add(int32_t *data, int32_t amount, int groups, int count) {
  void *parameters[] = {&data, &amount};
  mgpuLaunchKernel(kernel, groups, 1, 1, count, 1, 1, 0, stream, parameters, 0,
                   2);
}

static void show(const char *what, const int32_t *data) {
  int32_t copy[4];
  mgpuMemcpy(copy, data, sizeof(copy), stream);
  mgpuStreamSynchronize(stream);
  printf("%s %x %x %x %x\n", what, copy[0], copy[1], copy[2], copy[3]);
}

/// Counts are of elements, and a run of halves may start inside a word.
static void fill(const char *what, int32_t *data) {
  mgpuMemset32(data, 0x01020304, 4, stream);
  mgpuMemset16((int16_t *)data + 1, -0x0103, 3, stream);
  mgpuMemset32(data + 3, -2, 1, stream);
  show(what, data);
}

static void fillEachKind(void) {
  int32_t *device = mgpuMemAlloc(16, stream, false);
  fill("device", device);
  // CHECK: device fefd0304 fefdfefd 1020304 fffffffe
  mgpuMemFree(device, stream);

  int32_t *shared = mgpuMemAlloc(16, 0, true);
  fill("shared", shared);
  // CHECK-NEXT: shared fefd0304 fefdfefd 1020304 fffffffe
  mgpuMemFree(shared, 0);

  static int32_t host[4];
  mgpuMemHostRegister(host, sizeof(host));
  fill("registered", host);
  // CHECK-NEXT: registered fefd0304 fefdfefd 1020304 fffffffe
  mgpuMemHostUnregister(host);
}

static void orderStreams(void) {
  int32_t *data = _mlir_memref_to_llvm_alloc(16);
  void *other = mgpuStreamCreate(), *event = mgpuEventCreate();
  mgpuMemset32(data, 0x10, 4, other);
  mgpuEventRecord(event, other);
  mgpuStreamDestroy(other);
  mgpuStreamWaitEvent(stream, event);
  mgpuEventDestroy(event);
  add(data, 3, 1, 2);
  event = mgpuEventCreate();
  mgpuEventRecord(event, stream);
  mgpuEventSynchronize(event);
  mgpuEventDestroy(event);
  printf("ordered %x %x\n", data[1], data[2]);
  // CHECK-NEXT: ordered 13 10
  _mlir_memref_to_llvm_free(data);
}

static void addThroughViews(int32_t *data) {
  MemRef view = {data, data, 1, 2, 2};
  mgpuMemHostRegisterMemRef(1, &view, 4);
  MemRef device = mgpuMemGetDeviceMemRef1dInt32(data, data, 1, 2, 2);
  add(device.aligned + device.offset, 0x10, 1, 1);
  device = mgpuMemGetDeviceMemRef1dFloat(data, data, 1, 2, 2);
  add(device.aligned + device.offset + device.stride, 0x20, 1, 1);
  mgpuStreamSynchronize(stream);
  mgpuMemHostUnregisterMemRef(1, &view, 4);
}

static void registerViews(void) {
  static int32_t host[4] = {1, 2, 3, 4};
  addThroughViews(host);
  show("view", host);
  // CHECK-NEXT: view 1 12 3 24

  // In kabi-lower-program, what a program registers is shared already.
  int32_t *shared = _mlir_memref_to_llvm_alloc(16);
  mgpuMemcpy(shared, host, 16, stream);
  addThroughViews(shared);
  show("view", shared);
  // CHECK-NEXT: view 1 22 3 44

  // It may be freed while it is registered, and its address used again.
  MemRef part = {shared, shared, 1, 1, 1};
  mgpuMemHostRegisterMemRef(1, &part, 4);
  _mlir_memref_to_llvm_free(shared);
  shared = _mlir_memref_to_llvm_alloc(16);
  mgpuMemset32(shared, 5, 4, stream);
  mgpuMemset32(shared + 1, 6, 3, stream);
  show("again", shared);
  // CHECK-NEXT: again 5 6 6 6
  _mlir_memref_to_llvm_free(shared);
}

static void passNothing(void) {
  int32_t *none = mgpuMemAlloc(0, stream, false);
  mgpuMemset16(none, 1, 0, stream);
  mgpuMemset32(none, 1, 0, stream);
  mgpuMemcpy(none, none, 0, stream);
  add(none, 1, 0, 1);
  MemRef view = {none, none, 0, 0, 1};
  mgpuMemHostRegisterMemRef(1, &view, 4);
  view = mgpuMemGetDeviceMemRef1dInt32(none, none, 0, 0, 1);
  mgpuMemHostUnregisterMemRef(1, &view, 4);
  mgpuMemFree(none, stream);
  _mlir_memref_to_llvm_free(_mlir_memref_to_llvm_alloc(0));
  printf("empty %d\n", (int)view.size);
  // CHECK-NEXT: empty 0
}

int main(void) {
  static _Alignas(8) char object[1 << 16];
  size_t size = fread(object, 1, sizeof(object), stdin);
  // MLIR loads a module in a constructor, before a device is chosen.
  void *module = mgpuModuleLoad(object, size);
  int count = 0;
  hipGetDeviceCount(&count);
  mgpuSetDefaultDevice(count - 1);
  kernel = mgpuModuleGetFunction(module, "add");
  stream = mgpuStreamCreate();
  fillEachKind();
  orderStreams();
  registerViews();
  passNothing();
  mgpuStreamDestroy(stream);
  mgpuModuleUnload(module);
}
