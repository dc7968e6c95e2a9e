// An option that is given overrides the target, also with its default value.
// RUN: kabi-compile %s --emit=raised | FileCheck %s --check-prefix=KEPT
// RUN: kabi-compile %s --emit=raised --abi=preserve --max-preload=-1 --host-extension=false --keep-flat=false \
// RUN:   --allow-recursion=false --features= --device-libs= --link= | FileCheck %s
// RUN: kabi-opt %s --kabi-attach-target='abi=preserve max-preload=-1 host-extension=false keep-flat=false \
// RUN:   allow-recursion=false features="" device-libs="" link={""}' | FileCheck %s

// A pipeline that is printed and read back has the same options.
// RUN: kabi-opt %s --kabi-attach-target='device-libs="a b"' --dump-pass-pipeline -o /dev/null 2> %t
// RUN: bash -c 'kabi-opt %s --pass-pipeline="$(tail -n +2 %t | tr -d "\n")"' | FileCheck %s --check-prefix=KEPT

// CHECK: gpu.module @m [#kabi.target<chip = "gfx1100">] {
// KEPT: abi = pack, max_preload = 2, host_extension = true, allow_recursion = true, features = "+cumode", device_libs = "a b" link["c.bc"]>] attributes {kabi.keep_flat}
gpu.module @m [#kabi.target<chip = "gfx1100", abi = pack, max_preload = 2, host_extension = true, allow_recursion = true,
                            features = "+cumode", device_libs = "a b" link["c.bc"]>] attributes {kabi.keep_flat} {
  gpu.func @k() kernel { gpu.return }
}
