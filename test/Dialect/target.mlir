// RUN: %round-trip

// CHECK: #kabi.target<chip = "gfx942">
module attributes {test.a = #kabi.target<chip = "gfx942">} {}

// CHECK: #kabi.target<chip = "gfx90a:sramecc+:xnack-", abi = reorder, code_object_version = 4>
module attributes {test.a = #kabi.target<chip = "gfx90a:sramecc+:xnack-", abi = reorder, code_object_version = 4>} {}

// CHECK: #kabi.target<chip = "gfx11-generic", max_preload = 0>
module attributes {test.a = #kabi.target<chip = "gfx11-generic", max_preload = 0>} {}

// CHECK: #kabi.target<chip = "gfx1100", abi = pack, code_object_version = 5, wave_size = 64, max_preload = 8, host_extension = true, allow_recursion = true, features = "+cumode,-dot7-insts", device_libs = "/a folder", opt_level = 1, math = daz|finite_only link["a.bc", "b.bc"]>
module attributes {test.a = #kabi.target<chip = "gfx1100", abi = pack, code_object_version = 5, wave_size = 64, max_preload = 8, host_extension = true, allow_recursion = true, features = "+cumode,-dot7-insts", device_libs = "/a folder", opt_level = 1, math = daz|finite_only link["a.bc", "b.bc"]>} {}

// Defaults are not printed, so each target has one spelling.
// CHECK: gpu.module @m [#kabi.target<chip = "gfx950">]
gpu.module @m [#kabi.target<abi = preserve, chip = "gfx950", code_object_version = 6>] {}
