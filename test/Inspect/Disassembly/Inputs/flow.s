// Starts a kernel with the kernarg pointer in s[0:1], and states no size for it.
.macro kernel name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 8
  .end_amdhsa_kernel
  .text
  .p2align 8
  .type \name,@function
\name:
.endm

kernel overwritten
  s_load_dwordx4 s[0:3], s[0:1], 0 // kernarg
  s_load_dword s4, s[0:1], 0
  s_endpgm

kernel copied
  s_mov_b64 s[4:5], s[0:1]
  s_mov_b64 s[0:1], 0
  s_add_u32 s6, s4, 16
  s_addc_u32 s7, s5, 0
  s_load_dword s8, s[6:7], 0 // kernarg
  global_load_ushort v1, v0, s[4:5] // kernarg
  v_lshl_add_u64 v[2:3], v[0:1], 2, s[4:5]
  global_load_dwordx2 v[2:3], v[2:3], off // kernarg
  global_load_dword v2, v[2:3], off
  s_endpgm

kernel spilled
  v_writelane_b32 v1, s0, 3
  v_writelane_b32 v1, s1, 4
  v_writelane_b32 v1, s8, 5
  s_mov_b64 s[0:1], 0
  v_readlane_b32 s4, v1, 3
  v_readlane_b32 s5, v1, 4
  s_load_dword s8, s[4:5], 0 // kernarg
  v_readlane_b32 s4, v1, 5
  s_load_dword s8, s[4:5], 0
  s_endpgm

kernel branches
  s_cbranch_scc0 .Lelse
  s_load_dwordx2 s[0:1], s[0:1], 0 // kernarg
  s_branch .Ljoin
.Lelse:
  s_load_dword s4, s[0:1], 8 // kernarg
.Ljoin:
  s_load_dword s4, s[0:1], 0
  s_endpgm

kernel loop
  s_mov_b64 s[2:3], s[0:1]
.Lloop:
  s_load_dword s4, s[0:1], 0 // kernarg
  s_add_u32 s0, s0, 4
  s_load_dwordx2 s[2:3], s[2:3], 0
  s_cbranch_scc0 .Lloop
  s_endpgm

kernel far
  s_getpc_b64 s[4:5]
.Lbase:
  s_add_u32 s4, s4, .Lfar-.Lbase
  s_addc_u32 s5, s5, 0
  s_setpc_b64 s[4:5]
  s_load_dword s4, s[0:1], 0
  s_endpgm
.Lfar:
  s_load_dword s4, s[0:1], 0 // kernarg
  s_endpgm

kernel overlapped
  s_load_dword s4, s[0:1], 0 // kernarg
  s_waitcnt vmcnt(0)
  global_load_dword v1, v0, s[2:3]
  s_waitcnt lgkmcnt(0)
  s_endpgm
  .long 0xffffffff

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.kernels:
  - {.name: overwritten, .symbol: overwritten.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64}
  - {.name: copied, .symbol: copied.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64}
  - {.name: spilled, .symbol: spilled.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64}
  - {.name: branches, .symbol: branches.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64}
  - {.name: loop, .symbol: loop.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64}
  - {.name: far, .symbol: far.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64}
  - {.name: overlapped, .symbol: overlapped.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64}
.end_amdgpu_metadata
