//===- DiagnosticPrinter.h - Diagnostics as people read them ----*- C++ -*-===//

#ifndef KABI_SUPPORT_DIAGNOSTICPRINTER_H
#define KABI_SUPPORT_DIAGNOSTICPRINTER_H

#include "mlir/IR/Diagnostics.h"

namespace kabi {

/// The place of a file as a whole.
inline mlir::FileLineColLoc getFileLoc(llvm::StringRef name,
                                       mlir::MLIRContext &context) {
  return mlir::FileLineColLoc::get(&context, name, 0, 0);
}

/// Prints as MLIR's handler does, except that a place with no line is given as
/// its file alone, that a line too long to read is not quoted, and that errors
/// which only follow from one at the same place are left out.
class DiagnosticPrinter : public mlir::SourceMgrDiagnosticHandler {
public:
  DiagnosticPrinter(llvm::SourceMgr &sources, mlir::MLIRContext *context,
                    llvm::raw_ostream &os);

private:
  void print(const mlir::Diagnostic &diagnostic, bool quoteLine);
  bool isQuotable(mlir::FileLineColLoc place);

  mlir::LocationAttr lastError;
};

} // namespace kabi

#endif // KABI_SUPPORT_DIAGNOSTICPRINTER_H
