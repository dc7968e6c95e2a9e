#!/usr/bin/env bash
# Prints a file in the custom form, after checking that the custom, generic and
# bytecode forms all read back as the same IR.
set -euo pipefail
generic=$(kabi-opt "$1" --mlir-print-op-generic)
for form in --mlir-print-op-generic=false --mlir-print-op-generic --emit-bytecode; do
  kabi-opt "$1" $form | kabi-opt --mlir-print-op-generic | diff -B - <(echo "$generic") >&2
done
kabi-opt "$1"
