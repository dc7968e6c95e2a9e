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
  kabi-compile "$ir" --chip="$chip" --abi="$abi" -o "$out/objects/$executable.hsaco"
done

"${iree[@]}" --iree-hal-substitute-executable-objects-from="$out/objects" \
  -o "$out/kabi.vmfb"
