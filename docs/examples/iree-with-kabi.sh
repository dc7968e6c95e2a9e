#!/usr/bin/env bash
# Compiles a model with IREE, and its kernels with kabi.
# usage: iree-with-kabi.sh MODEL CHIP ABI NEW_FOLDER [IREE_FLAG...]
set -euo pipefail
model=$1 chip=$2 abi=$3 out=$4
if [[ $abi == pack ]]; then
  echo "IREE's drivers cannot launch packed kernels; use reorder or preserve" >&2
  exit 1
fi
iree=(iree-compile "$model" --iree-hal-target-device=hip --iree-hip-target="$chip"
  "${@:5}")
mkdir "$out" "$out/objects"

# IREE substitutes executables before it links them, so dump them unlinked.
"${iree[@]}" --iree-hal-link-executables=false \
  --iree-hal-dump-executable-intermediates-to="$out/ir" \
  --iree-hal-dump-executable-binaries-to="$out/stock" -o "$out/stock.vmfb"

for ir in "$out"/ir/*.optimized.ll; do
  executable=$(basename "$ir" _rocm_hsaco_fb.optimized.ll)
  printf '%s\n' '!kabi.optimized = !{}' '!kabi.fp_fusion = !{}' >>"$ir"
  # IREE sets these on its code generator, so they are in its assembly, not its IR.
  assembly=${ir%.optimized.ll}.rocmasm
  target=$(sed -n 's/.*\.amdgcn_target ".*--\(.*\)"/\1/p' "$assembly")
  wave_size=$(awk '$1 == ".wavefront_size:" { print $2; exit }' "$assembly")
  # It also turns mixed-precision multiply-adds off on gfx9.
  features=
  [[ $target != gfx9* ]] || features=-fma-mix-insts
  kabi-compile "$ir" --chip="$target" --wave-size="$wave_size" --features="$features" \
    --abi="$abi" -o "$out/objects/$executable.hsaco"
done

"${iree[@]}" --iree-hal-substitute-executable-objects-from="$out/objects" \
  -o "$out/kabi.vmfb"
