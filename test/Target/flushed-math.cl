// The library chooses no denormal mode, and is inlined into a kernel that does.
// RUN: kabi-compile %s --chip=gfx942 --emit=asm -- -cl-denorms-are-zero | FileCheck %s --implicit-check-not=s_swappc
// CHECK-COUNT-2: .amdhsa_float_denorm_mode_32 0
kernel void one(global float *p) { p[0] = sin(p[1]) + exp(p[2]); }
kernel void other(global float *p) { p[0] = sin(p[1]) * exp(p[2]); }
