//===- Fiber.cpp - A stack that can be suspended --------------------------===//

#include "Fiber.h"

#if LLVM_ADDRESS_SANITIZER_BUILD
#include <sanitizer/common_interface_defs.h>
#define START_SWITCH(...) __sanitizer_start_switch_fiber(__VA_ARGS__)
#define FINISH_SWITCH(...) __sanitizer_finish_switch_fiber(__VA_ARGS__)
#else
#define START_SWITCH(...)
#define FINISH_SWITCH(...)
#endif

using namespace llvm;
using namespace kabi::exec;

/// makecontext() cannot portably pass a pointer to the function it starts.
static thread_local Fiber *resumed;

Expected<std::unique_ptr<Fiber>> Fiber::create(void (*body)(),
                                               size_t stackSize) {
  std::unique_ptr<Fiber> fiber(new Fiber);
  std::error_code error;
  fiber->body = body;
  fiber->stack = sys::OwningMemoryBlock(sys::Memory::allocateMappedMemory(
      stackSize, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, error));
  if (error)
    return createStringError("cannot allocate a work-item's stack: " +
                             error.message());
  getcontext(&fiber->context);
  fiber->context.uc_stack.ss_sp = fiber->stack.base();
  fiber->context.uc_stack.ss_size = fiber->stack.allocatedSize();
  fiber->context.uc_link = nullptr;
  makecontext(&fiber->context, start, 0);
  return fiber;
}

Fiber::~Fiber() {
  __asan_unpoison_memory_region(stack.base(), stack.allocatedSize());
}

void Fiber::start() {
  FINISH_SWITCH(nullptr, &resumed->resumerStack, &resumed->resumerStackSize);
  resumed->body();
}

void Fiber::resume() {
  [[maybe_unused]] void *fakeStack;
  resumed = this;
  START_SWITCH(&fakeStack, stack.base(), stack.allocatedSize());
  swapcontext(&resumer, &context);
  FINISH_SWITCH(fakeStack, nullptr, nullptr);
}

void Fiber::suspend() {
  [[maybe_unused]] void *fakeStack;
  START_SWITCH(&fakeStack, resumerStack, resumerStackSize);
  swapcontext(&context, &resumer);
  FINISH_SWITCH(fakeStack, &resumerStack, &resumerStackSize);
}

size_t Fiber::getFreeStack() const {
  return static_cast<char *>(__builtin_frame_address(0)) -
         static_cast<char *>(stack.base());
}
