// The kernel that the version-1 plan fixture describes.

.text
.p2align 8
.globl bump.packed
.protected bump.packed
.type bump.packed,@function
bump.packed:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dword s8, s[0:1], 16
  s_waitcnt lgkmcnt(0)
  s_branch .Lbody
.p2align 8
.Lbody:
  s_endpgm
.size bump.packed, .-bump.packed

.rodata
.p2align 6
.amdhsa_kernel bump.packed
  .amdhsa_kernarg_size 20
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_user_sgpr_dispatch_id 1
  .amdhsa_user_sgpr_kernarg_preload_length 5
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 9
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.kernels:
  - .name: bump.packed
    .symbol: bump.packed.kd
    .kernarg_segment_size: 20
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 15
    .vgpr_count: 1
    .max_flat_workgroup_size: 256
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .original_arg_index: 1, .original_arg_offset: 0}
      - {.offset: 8, .size: 4, .value_kind: by_value, .original_arg_index: 2, .original_arg_offset: 0}
      - {.offset: 12, .size: 4, .value_kind: by_value, .original_arg_index: 3, .original_arg_offset: 0, .kabi.extension: sign}
      - {.offset: 18, .size: 1, .value_kind: by_value, .original_arg_index: 4, .original_arg_offset: 0}
      - {.offset: 16, .size: 2, .value_kind: hidden_group_size_x}
.end_amdgpu_metadata
