// RUN: %verify

// expected-error @below {{segment size 6 is not a multiple of 4}}
module attributes {test.a = #kabi.layout<pack, size 6, align 4, preload 0, []>} {}

// -----

// expected-error @below {{segment size 1048580 exceeds the limit of 1048576 bytes}}
module attributes {test.a = #kabi.layout<pack, size 1048580, align 4, preload 0, []>} {}

// -----

// expected-error @below {{alignment 12 is not a power of two}}
module attributes {test.a = #kabi.layout<pack, size 8, align 12, preload 0, []>} {}

// -----

// expected-error @below {{a segment is aligned to at least 4}}
module attributes {test.a = #kabi.layout<pack, size 8, align 2, preload 0, []>} {}

// -----

// expected-error @below {{slot 0: is aligned to 8, but the segment only to 4}}
module attributes {test.a = #kabi.layout<pack, size 8, align 4, preload 0, [at 0 size 8 align 8 = arg 0[0]]>} {}

// -----

// expected-error @below {{slot 0: ends at 12, past the segment's 8 bytes}}
module attributes {test.a = #kabi.layout<pack, size 8, align 4, preload 0, [at 4 size 8 align 4 = arg 0[0]]>} {}

// -----

// expected-error @below {{slot 0: ends at 4294967299, past}}
module attributes {test.a = #kabi.layout<pack, size 8, align 4, preload 0, [at 4 size 4294967295 align 4 = arg 0[0]]>} {}

// -----

// expected-error @below {{3 dwords are preloaded from a segment of 8 bytes}}
module attributes {test.a = #kabi.layout<pack, size 8, align 4, preload 3, []>} {}

// -----

// expected-error @below {{block 16 must be a multiple of 8 from 0 to 8}}
module attributes {test.a = #kabi.layout<pack, size 8, align 8, preload 0, block 16, []>} {}

// -----

// expected-error @below {{block 4 must be a multiple of 8 from 0 to 8}}
module attributes {test.a = #kabi.layout<pack, size 8, align 8, preload 0, block 4, []>} {}

// -----

// expected-error @below {{block 0 must be a multiple of 8 from 4 to 8}}
module attributes {test.a = #kabi.layout<pack, size 8, align 8, preload 1, block 0, []>} {}

// -----

// expected-error @below {{the slots at 0 and 4 overlap}}
module attributes {test.a = #kabi.layout<pack, size 8, align 4, preload 0, [at 4 size 4 align 4 = arg 0[0], at 0 size 5 align 1 = arg 1[0]]>} {}

// -----

// expected-error @below {{slot 1: grid_dims has a slot already}}
module attributes {test.a = #kabi.layout<pack, size 4, align 4, preload 0, [at 0 size 2 align 2 = grid_dims, at 2 size 2 align 2 = grid_dims]>} {}

// -----

// expected-error @below {{slot 1: arguments come before hidden fields}}
module attributes {test.a = #kabi.layout<pack, size 4, align 4, preload 0, [at 0 size 2 align 2 = grid_dims, at 2 size 2 align 2 = arg 0[0]]>} {}

// -----

// expected-error @below {{slot 0: must be marked preloaded when 1 dwords are}}
module attributes {test.a = #kabi.layout<pack, size 4, align 4, preload 1, [at 0 size 4 align 4 = arg 0[0]]>} {}

// -----

// expected-error @below {{slot 0: cannot be marked preloaded when 1 dwords are}}
module attributes {test.a = #kabi.layout<pack, size 8, align 4, preload 1, [at 0 size 8 align 4 = arg 0[0] preloaded]>} {}

// -----

// expected-error @below {{slot 0: cannot be marked preloaded}}
module attributes {test.a = #kabi.layout<pack, size 4, align 4, preload 1, [at 0 size 0 align 1 = arg 0[0] preloaded]>} {}

// -----

// expected-error @below {{slot 0: only 'pack' lets the host extend}}
module attributes {test.a = #kabi.layout<reorder, size 4, align 4, preload 0, [at 0 size 4 align 4 = arg 0[0] zext]>} {}
