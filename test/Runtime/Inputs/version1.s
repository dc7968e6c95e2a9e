// A version-1 launch plan, spelled out from docs/launch-plan.md. Every release
// must read it, so its bytes never change.

.macro text value
  .uleb128 4f - 3f
3: .ascii "\value"
4:
.endm

.section .note, "a", @note
.p2align 2
.long 5, 2f - 1f, TYPE
.asciz "KABI"
.p2align 2
1:
.long VERSION, 0xb4a27e39
.uleb128 1                 // kernels
text "bump"
.uleb128 4
text ".packed"
.uleb128 2, 20, 8, 5       // pack; size, alignment, preloaded dwords

.uleb128 5                 // arguments: kind, size, alignment, bits, rank + 1
text "cell"
text "!llvm.ptr"
.uleb128 3, 8, 8, 64, 1
text "cell.aligned"
text "!llvm.ptr"
.uleb128 3, 8, 8, 64, 0
text "cell.offset"
text "i64"
.uleb128 0, 8, 8, 64, 0
text "step"
text "i8"
.uleb128 0, 1, 1, 8, 0
text "flag"
text "i1"
.uleb128 0, 1, 1, 1, 0

.uleb128 4                 // slots: offset, size, argument, its offset, extension
.uleb128 0, 8, 1, 0, 0
.uleb128 8, 4, 2, 0, 0
.uleb128 12, 4, 3, 0, 2
.uleb128 18, 1, 4, 0, 0

.uleb128 1                 // hidden slots: offset, field
.uleb128 16, 3
2:
.p2align 2
