"""Prints the processor of the first HIP device, or fails if there is none."""

import ctypes
import re
import sys

hip = ctypes.CDLL("libamdhip64.so")
# hipDeviceProp_t differs between versions, so the name is searched for.
properties = ctypes.create_string_buffer(1 << 16)
if hip.hipGetDeviceProperties(properties, 0):
    sys.exit("there is no HIP device")
print(re.findall(rb"gfx[0-9a-f]+", properties.raw)[-1].decode())
