//===- Metadata.h - What a launch needs of an object's metadata -*- C++ -*-===//

#ifndef KABI_LIB_RUNTIME_METADATA_H
#define KABI_LIB_RUNTIME_METADATA_H

#include <string_view>
#include <unordered_set>

namespace kabi::plan {

/// Returns the names of the kernels that have `.uniform_work_group_size`, as
/// far as `metadata` can be read. It need not be trusted.
std::unordered_set<std::string_view>
findWholeGroupKernels(std::string_view metadata);

} // namespace kabi::plan

#endif // KABI_LIB_RUNTIME_METADATA_H
