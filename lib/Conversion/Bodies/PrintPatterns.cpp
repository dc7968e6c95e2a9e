//===- PrintPatterns.cpp - vector.print through the device's printf -------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;

namespace {
/// One call of `printf`, so that the lines of different lanes stay apart.
struct Message {
  void addScalar(Value value) {
    Type type = value.getType();
    if (isa<FloatType>(type)) {
      format += "%g";
      arguments.push_back(emit.castFloat(value, emit.getF64Type()));
      return;
    }
    // As on the host, only these are unsigned.
    bool isSigned =
        !type.isIndex() && !type.isUnsignedInteger() && !type.isInteger(1);
    format += isSigned ? "%lld" : "%llu";
    if (!type.isSignlessIntOrIndex())
      value = emit.make<UnrealizedConversionCastOp>(
          emit.getIntegerType(type.getIntOrFloatBitWidth()), value);
    arguments.push_back(emit.castInteger(value, emit.getI64Type(), isSigned));
  }

  void add(Value value) {
    auto type = dyn_cast<VectorType>(value.getType());
    if (!type)
      return addScalar(value);
    format += "( ";
    if (type.getRank() == 0)
      add(emit.make<vector::ExtractOp>(value));
    else
      llvm::interleave(
          llvm::seq(type.getDimSize(0)),
          [&](int64_t i) { add(emit.make<vector::ExtractOp>(value, i)); },
          [&] { format += ", "; });
    format += " )";
  }

  Emitter &emit;
  std::string format = {};
  Emitter::Values arguments = {};
};
} // namespace

static StringRef spell(vector::PrintPunctuation punctuation) {
  switch (punctuation) {
  case vector::PrintPunctuation::NoPunctuation:
    return "";
  case vector::PrintPunctuation::NewLine:
    return "\n";
  case vector::PrintPunctuation::Comma:
    return ", ";
  case vector::PrintPunctuation::Open:
    return "( ";
  case vector::PrintPunctuation::Close:
    return " )";
  }
  llvm_unreachable("unknown punctuation");
}

static LogicalResult expandPrint(vector::PrintOp op,
                                 PatternRewriter &rewriter) {
  Emitter emit(op, rewriter);
  Message message{emit};
  if (std::optional<StringRef> text = op.getStringLiteral()) {
    for (char letter : *text)
      message.format.append(letter == '%' ? 2 : 1, letter);
  } else {
    if (op.getSource())
      message.add(op.getSource());
    message.format += spell(op.getPunctuation());
  }
  rewriter.replaceOpWithNewOp<gpu::PrintfOp>(op, message.format,
                                             message.arguments);
  return success();
}

/// Upstream would print a narrow float's bits as an integer.
static LogicalResult widenPrinted(gpu::PrintfOp op, PatternRewriter &rewriter) {
  if (llvm::none_of(op->getOperandTypes(), hasNarrowFloats))
    return failure();
  Emitter emit(op, rewriter);
  rewriter.modifyOpInPlace(op, [&] {
    for (OpOperand &operand : op->getOpOperands())
      if (hasNarrowFloats(operand.get().getType()))
        operand.set(emit.castFloat(operand.get(), emit.getF64Type()));
  });
  return success();
}

void kabi::populatePrintPatterns(RewritePatternSet &patterns) {
  // Upstream's patterns for transfers come with one that prints in a loop.
  patterns.add(expandPrint, /*benefit=*/2).add(widenPrinted);
}
