#!/usr/bin/env bash
# Compiles one kernel with stock LLVM and with kabi, shows both layouts, and runs
# kabi's on the CPU. Usage: demo.sh OUT_DIR, with kabi's tools on the PATH.
set -euo pipefail

mkdir -p "${1:?usage: demo.sh OUT_DIR}"
cp "$(dirname "$0")/rescale.hip" "$1"
cd "$1"

title() { printf '\n== %s\n\n' "$1"; }
show() {
  printf '$ %s\n' "${*@Q}" | sed -E "s/'([[:alnum:]_.=-]+)'/\1/g"
  "$@"
}

title "The kernel"
cat rescale.hip

title "Before: stock LLVM, asked to preload all that it can"
clang-22 --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib \
  --offload-arch=gfx942 -O3 -fno-discard-value-names rescale.hip \
  -mllvm -amdgpu-kernarg-preload-count=16 -o stock.hsaco
show kabi-inspect stock.hsaco

title "After: kabi"
show kabi-compile rescale.hip --chip=gfx942 --abi=pack -o packed.hsaco -- -nogpuinc
show kabi-inspect packed.hsaco

title "The packed kernel on the CPU, checked against the untouched one"
show kabi-run rescale.hip --chip=gfx942 --abi=pack --check --grid=2 --block=4 \
  '{_, _, f32[8]{0, 1, ...}, 6}' verbose=false scale=2.5 bias=-3 -- -nogpuinc
