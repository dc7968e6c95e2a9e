"""Checks that kabi-inspect reads the same metadata as llvm-readelf.

usage: compare_with_readelf.py CODE_OBJECT...
"""

import json
import re
import subprocess
import sys

KERNEL_KEYS = {
    "name": "name",
    "kernarg_size": "kernarg_segment_size",
    "kernarg_align": "kernarg_segment_align",
    "sgprs": "sgpr_count",
    "vgprs": "vgpr_count",
    "agprs": "agpr_count",
    "sgpr_spills": "sgpr_spill_count",
    "vgpr_spills": "vgpr_spill_count",
    "scratch_size": "private_segment_fixed_size",
    "lds_size": "group_segment_fixed_size",
    "wave_size": "wavefront_size",
    "max_workgroup_size": "max_flat_workgroup_size",
}
ARGUMENT_KEYS = {"offset": "offset", "size": "size", "kind": "value_kind"}


def read_notes(path):
    text = subprocess.check_output(["llvm-readelf", "--notes", path], text=True)
    for kernel in re.split(r"^  - ", text, flags=re.M)[1:]:
        fields = dict(re.findall(r"^(?:    )?\.(\w+): +(.+)", kernel, re.M))
        arguments = [
            dict(re.findall(r"^(?: {8})?\.(\w+): +(.+)", argument, re.M))
            for argument in re.split(r"^      - (?=\.)", kernel, flags=re.M)[1:]
        ]
        if fields:
            yield fields, arguments


def compare(ours, theirs, keys):
    for key, their_key in keys.items():
        assert str(ours[key]) == theirs.get(their_key, "0"), (key, ours, theirs)


count = 0
for path in sys.argv[1:]:
    report = subprocess.check_output(["kabi-inspect", "--json", path])
    kernels = json.loads(report)["kernels"]
    for kernel, (fields, arguments) in zip(kernels, read_notes(path), strict=True):
        compare(kernel, fields, KERNEL_KEYS)
        for ours, theirs in zip(kernel["args"], arguments, strict=True):
            compare(ours, theirs, ARGUMENT_KEYS)
        count += 1
print(count, "kernels agree")
