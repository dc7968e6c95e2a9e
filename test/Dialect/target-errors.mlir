// RUN: %verify

// expected-error @below {{no chip is given}}
module attributes {test.a = #kabi.target<chip = "">} {}

// -----

// expected-error @below {{unknown chip 'sm_90'}}
module attributes {test.a = #kabi.target<chip = "sm_90">} {}

// -----

// expected-error @below {{chip 'gfx803' is not supported; kabi needs gfx900 or later}}
module attributes {test.a = #kabi.target<chip = "gfx803">} {}

// -----

// expected-error @below {{unknown target feature 'xnack'; expected xnack or sramecc, then + or -}}
module attributes {test.a = #kabi.target<chip = "gfx942:xnack">} {}

// -----

// expected-error @below {{unknown target feature ''}}
module attributes {test.a = #kabi.target<chip = "gfx942:">} {}

// -----

// expected-error @below {{gfx1100 has no 'xnack' setting}}
module attributes {test.a = #kabi.target<chip = "gfx1100:xnack+">} {}

// -----

// expected-error @below {{or it is given twice}}
module attributes {test.a = #kabi.target<chip = "gfx942:xnack+:xnack-">} {}

// -----

// expected-error @below {{gfx942 has no wave size 32}}
module attributes {test.a = #kabi.target<chip = "gfx942", wave_size = 32>} {}

// -----

// expected-error @below {{gfx1250 has no wave size 64}}
module attributes {test.a = #kabi.target<chip = "gfx1250", wave_size = 64>} {}

// -----

// expected-error @below {{code object version 3 is not supported; choose 4, 5 or 6}}
module attributes {test.a = #kabi.target<chip = "gfx942", code_object_version = 3>} {}

// -----

// expected-error @below {{gfx11-generic needs code object version 6}}
module attributes {test.a = #kabi.target<chip = "gfx11-generic", code_object_version = 5>} {}

// -----

// expected-error @below {{needs the 'pack' ABI, not 'preserve'}}
module attributes {test.a = #kabi.target<chip = "gfx942", host_extension = true>} {}

// -----

// expected-error @below {{unknown feature '+warp-drive'}}
module attributes {test.a = #kabi.target<chip = "gfx942", features = "+cumode,+warp-drive">} {}

// -----

// expected-error @below {{feature 'cumode' needs a + or - before it}}
module attributes {test.a = #kabi.target<chip = "gfx942", features = "cumode">} {}

// -----

// expected-error @below {{the wave size has a setting of its own}}
module attributes {test.a = #kabi.target<chip = "gfx1100", features = "+wavefrontsize64">} {}

// -----

// expected-error @below {{optimisation level 4 is not 0, 1, 2 or 3}}
module attributes {test.a = #kabi.target<chip = "gfx942", opt_level = 4>} {}
