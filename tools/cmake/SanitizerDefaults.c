//===- SanitizerDefaults.c - Options for instrumented programs ------------===//

// LLVM's libraries are not instrumented. They use memory that the inline code
// of their headers has poisoned, and grow containers without saying so.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
const char *__asan_default_options(void) {
  return "allow_user_poisoning=0:detect_container_overflow=0";
}
