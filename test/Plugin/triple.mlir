// RUN: %stock-opt %s --verify-diagnostics -p 'builtin.module(kabi-attach-target{chip=gfx942})'

// expected-error @below {{the input is for 'x86_64-linux'}}
gpu.module @kernels [#rocdl.target<triple = "x86_64-linux">] {}
