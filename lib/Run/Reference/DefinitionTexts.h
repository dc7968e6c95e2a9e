//===- DefinitionTexts.h - Operations defined in plain MLIR -----*- C++ -*-===//
//
// In these, each `@_name` belongs to one operation, and `@_` is its definition.
// `$T` is the type of its first operand.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_RUN_REFERENCE_DEFINITIONTEXTS_H
#define KABI_LIB_RUN_REFERENCE_DEFINITIONTEXTS_H

#include "llvm/ADT/StringRef.h"

namespace kabi::run {

/// Lets each work-item offer a value to the others of its wave.
inline constexpr llvm::StringLiteral exchangeText = R"(
memref.global "private" @_offers : memref<1024x$T, 3> = uninitialized
func.func @_place() -> (index, index) {
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  %z = gpu.thread_id z
  %width = gpu.block_dim x
  %height = gpu.block_dim y
  %item = affine.apply affine_map<(x, y, z)[w, h] -> (x + w * (y + h * z))>
      (%x, %y, %z)[%width, %height]
  %size = gpu.subgroup_size : index
  %lane = arith.remui %item, %size : index
  return %item, %lane : index, index
}
func.func @_offer(%value: $T) -> (index, i64) {
  %item, %lane = call @_place() : () -> (index, index)
  %offers = memref.get_global @_offers : memref<1024x$T, 3>
  %true = arith.constant true
  %earlier = rocdl.ballot %true : i64
  memref.store %value, %offers[%item] : memref<1024x$T, 3>
  %active = rocdl.ballot %true : i64
  return %lane, %active : index, i64
}
func.func @_take(%from: index) -> $T {
  %item, %lane = call @_place() : () -> (index, index)
  %offers = memref.get_global @_offers : memref<1024x$T, 3>
  %at = affine.apply affine_map<(i, l, f) -> (i - l + f)>(%item, %lane, %from)
  %value = memref.load %offers[%at] : memref<1024x$T, 3>
  return %value : $T
})";

/// Combines the active ones of `%count` lanes, and says whether there are any.
inline constexpr llvm::StringLiteral treeText = R"(
func.func private @_combine($T, $T) -> $T
func.func @_tree(%first: index, %count: index, %stride: index, %active: i64)
    -> ($T, i1) {
  %one = arith.constant 1 : index
  %isLeaf = arith.cmpi eq, %count, %one : index
  cf.cond_br %isLeaf, ^leaf, ^halves
^leaf:
  %value = call @_take(%first) : (index) -> $T
  %shift = arith.index_cast %first : index to i64
  %bits = arith.shrui %active, %shift : i64
  %isActive = arith.trunci %bits : i64 to i1
  return %value, %isActive : $T, i1
^halves:
  %half = arith.shrui %count, %one : index
  %span = arith.muli %half, %stride : index
  %middle = arith.addi %first, %span : index
  %low, %hasLow = call @_tree(%first, %half, %stride, %active)
      : (index, index, index, i64) -> ($T, i1)
  %high, %hasHigh = call @_tree(%middle, %half, %stride, %active)
      : (index, index, index, i64) -> ($T, i1)
  %joined, %hasAny = call @_join(%low, %hasLow, %high, %hasHigh)
      : ($T, i1, $T, i1) -> ($T, i1)
  return %joined, %hasAny : $T, i1
}
func.func @_join(%a: $T, %hasA: i1, %b: $T, %hasB: i1) -> ($T, i1) {
  %hasBoth = arith.andi %hasA, %hasB : i1
  %hasAny = arith.ori %hasA, %hasB : i1
  %either = arith.select %hasA, %a, %b : $T
  cf.cond_br %hasBoth, ^both, ^done(%either : $T)
^both:
  %combined = call @_combine(%a, %b) : ($T, $T) -> $T
  cf.br ^done(%combined : $T)
^done(%result: $T):
  return %result, %hasAny : $T, i1
}
func.func @_cluster(%value: $T, %count: index, %stride: index) -> $T {
  %lane, %active = call @_offer(%value) : ($T) -> (index, i64)
  %first = affine.apply affine_map<(l)[n, s] -> (l - l mod (n * s) + l mod s)>
      (%lane)[%count, %stride]
  %total:2 = call @_tree(%first, %count, %stride, %active)
      : (index, index, index, i64) -> ($T, i1)
  return %total#0 : $T
})";

/// LDS starts out as undefined bytes, which are not 1.
inline constexpr llvm::StringLiteral allReduceText = R"(
memref.global "private" @_totals : memref<32x$T, 3> = uninitialized
memref.global "private" @_came : memref<32xi8, 3> = uninitialized
func.func @_(%value: $T) -> $T {
  %totals = memref.get_global @_totals : memref<32x$T, 3>
  %came = memref.get_global @_came : memref<32xi8, 3>
  %one = arith.constant 1 : index
  %no = arith.constant 0 : i8
  %yes = arith.constant 1 : i8
  %false = arith.constant false
  %size = gpu.subgroup_size : index
  %item, %lane = call @_place() : () -> (index, index)
  %wave = arith.divui %item, %size : index
  %own = call @_cluster(%value, %size, %one) : ($T, index, index) -> $T
  memref.store %own, %totals[%wave] : memref<32x$T, 3>
  memref.store %yes, %came[%wave] : memref<32xi8, 3>
  gpu.barrier
  %all:2 = affine.for %i = 0 to 32 iter_args(%sum = %own, %hasSum = %false)
      -> ($T, i1) {
    %next = memref.load %totals[%i] : memref<32x$T, 3>
    %mark = memref.load %came[%i] : memref<32xi8, 3>
    %hasNext = arith.cmpi eq, %mark, %yes : i8
    %joined:2 = func.call @_join(%sum, %hasSum, %next, %hasNext)
        : ($T, i1, $T, i1) -> ($T, i1)
    affine.yield %joined#0, %joined#1 : $T, i1
  }
  gpu.barrier
  memref.store %no, %came[%wave] : memref<32xi8, 3>
  return %all#0 : $T
})";

/// `$X` computes the source lane.
inline constexpr llvm::StringLiteral shuffleText = R"(
func.func @_(%value: $T, %offset: i32, %asked: i32) -> ($T, i1) {
  %own, %active = call @_offer(%value) : ($T) -> (index, i64)
  %lane = arith.index_cast %own : index to i32
  %size = rocdl.wavefrontsize : i32
  %width = arith.minui %asked, %size : i32
  %source = $X : i32
  %takesPart = arith.cmpi ult, %lane, %width : i32
  %hasSource = arith.cmpi ult, %source, %width : i32
  %valid = arith.andi %takesPart, %hasSource : i1
  %one = arith.constant 1 : i32
  %mask = arith.subi %width, %one : i32
  %last = arith.ori %lane, %mask : i32
  %inSegment = arith.cmpi ule, %source, %last : i32
  %moves = arith.select %takesPart, %valid, %inSegment : i1
  %chosen = arith.select %moves, %source, %lane : i32
  %from = arith.index_cast %chosen : i32 to index
  %result = call @_take(%from) : (index) -> $T
  return %result, %valid : $T, i1
})";

/// To and from the device library's form. `$P` is the type of the parts.
inline constexpr llvm::StringLiteral complexPartsText = R"(
func.func @_pack(%z: $T) -> vector<2x$P> {
  %re = complex.re %z : $T
  %im = complex.im %z : $T
  %parts = vector.from_elements %re, %im : vector<2x$P>
  return %parts : vector<2x$P>
}
func.func @_(%parts: vector<2x$P>) -> $T {
  %re = vector.extract %parts[0] : $P from vector<2x$P>
  %im = vector.extract %parts[1] : $P from vector<2x$P>
  %z = complex.create %re, %im : $T
  return %z : $T
})";

} // namespace kabi::run

#endif // KABI_LIB_RUN_REFERENCE_DEFINITIONTEXTS_H
