//===- DiagnosticPrinter.cpp - Diagnostics as people read them ------------===//

#include "kabi/Support/DiagnosticPrinter.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace kabi;
using llvm::SourceMgr;

static constexpr size_t maxQuotedLine = 1000;

DiagnosticPrinter::DiagnosticPrinter(SourceMgr &sources, MLIRContext *context,
                                     raw_ostream &os)
    : SourceMgrDiagnosticHandler(sources, context, os) {
  setHandler([this](Diagnostic &diagnostic) {
    LocationAttr place = diagnostic.getLocation();
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
        std::exchange(lastError, place) == place)
      return;
    print(diagnostic, /*quoteLine=*/true);
    for (Diagnostic &note : diagnostic.getNotes())
      print(note, note.getLocation() != diagnostic.getLocation());
  });
}

bool DiagnosticPrinter::isQuotable(FileLineColLoc place) {
  // This loads the file if the input only refers to it.
  const llvm::MemoryBuffer *file = getBufferForFile(place.getFilename());
  if (!file)
    return false;
  SMLoc start = mgr.FindLocForLineAndColumn(
      mgr.FindBufferContainingLoc(
          SMLoc::getFromPointer(file->getBufferStart())),
      place.getLine(), 1);
  if (!start.isValid())
    return false;
  StringRef line = file->getBuffer()
                       .substr(start.getPointer() - file->getBufferStart())
                       .split('\n')
                       .first;
  return line.size() <= maxQuotedLine && !line.contains('\0');
}

static SourceMgr::DiagKind getKind(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Note:
    return SourceMgr::DK_Note;
  case DiagnosticSeverity::Remark:
    return SourceMgr::DK_Remark;
  case DiagnosticSeverity::Warning:
    return SourceMgr::DK_Warning;
  default:
    return SourceMgr::DK_Error;
  }
}

void DiagnosticPrinter::print(const Diagnostic &diagnostic, bool quoteLine) {
  Location loc = diagnostic.getLocation();
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (isa<UnknownLoc>(loc) || (place && place.getLine() == 0))
    llvm::SMDiagnostic(place ? place.getFilename().getValue() : "",
                       getKind(diagnostic.getSeverity()), diagnostic.str())
        .print(/*ProgName=*/nullptr, os);
  else
    emitDiagnostic(loc, diagnostic.str(), diagnostic.getSeverity(),
                   quoteLine && place && isQuotable(place));
}
