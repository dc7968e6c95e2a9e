//===- OpenPlan.h - What the C API's handles point to -----------*- C++ -*-===//

#ifndef KABI_LIB_RUNTIME_OPENPLAN_H
#define KABI_LIB_RUNTIME_OPENPLAN_H

#include "CopyProgram.h"

#include <unordered_map>

struct KabiKernel {
  explicit KabiKernel(const kabi::plan::Kernel &source);

  kabi::CopyProgram program;
  // Copied from `source`, so that a launch touches little memory.
  size_t numArguments;
  size_t segmentSize;
  size_t extraSize;
  std::vector<uint32_t> paramOffsets;

  std::vector<KabiArgument> arguments;
  const kabi::plan::Kernel &source;
};

struct KabiPlan {
  /// Expects a verified plan.
  explicit KabiPlan(kabi::plan::Plan plan);
  KabiPlan(const KabiPlan &) = delete;

  const kabi::plan::Plan source;
  std::vector<KabiKernel> kernels;
  std::unordered_map<std::string_view, size_t> indexByName;
};

#endif // KABI_LIB_RUNTIME_OPENPLAN_H
