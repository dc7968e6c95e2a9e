// RUN: %verify

// expected-error @below {{expected 'arg', 'step' or a hidden field, found 'nothing'}}
module attributes {test.a = #kabi.slot<at 0 size 4 align 4 = nothing>} {}

// -----

// expected-error @below {{integer value too large}}
module attributes {test.a = #kabi.slot<at 4294967296 size 4 align 4 = arg 0[0]>} {}

// -----

// expected-error @below {{alignment 0 is not a power of two}}
module attributes {test.a = #kabi.slot<at 0 size 4 align 0 = arg 0[0]>} {}

// -----

// expected-error @below {{offset 12 is not a multiple of its alignment 8}}
module attributes {test.a = #kabi.slot<at 12 size 8 align 8 = arg 0[0]>} {}

// -----

// expected-error @below {{grid_size_x does not lie in the kernarg segment}}
module attributes {test.a = #kabi.slot<at 0 size 4 align 4 = grid_size_x>} {}

// -----

// expected-error @below {{group_size_x has size and alignment 2}}
module attributes {test.a = #kabi.slot<at 0 size 4 align 4 = group_size_x>} {}

// -----

// expected-error @below {{an extended slot has size and alignment 4}}
module attributes {test.a = #kabi.slot<at 0 size 2 align 2 = arg 0[0] sext>} {}
