//===- Output.cpp - Writing a tool's result -------------------------------===//

#include "kabi/Support/Output.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
namespace fs = sys::fs;

using Printer = function_ref<void(raw_ostream &)>;

static std::error_code printAndFlush(raw_fd_ostream &os, Printer print) {
  print(os);
  os.flush();
  // The stream aborts the process unless its error is taken.
  std::error_code code = os.error();
  os.clear_error();
  return code;
}

static std::error_code writeInPlace(StringRef path, Printer print) {
  std::error_code code;
  raw_fd_ostream os(path, code);
  return code ? code : printAndFlush(os, print);
}

static std::error_code replaceFile(const Twine &path, Printer print) {
  Expected<fs::TempFile> file = fs::TempFile::create(path + ".%%%%%%.tmp");
  if (!file)
    return errorToErrorCode(file.takeError());
  raw_fd_ostream os(file->FD, /*shouldClose=*/false);
  if (std::error_code code = printAndFlush(os, print)) {
    consumeError(file->discard());
    return code;
  }
  return errorToErrorCode(file->keep(path));
}

static std::error_code write(StringRef path, Printer print) {
  if (path == "-")
    return printAndFlush(outs(), print);
  if (fs::get_file_type(path, /*Follow=*/false) ==
      fs::file_type::file_not_found)
    return replaceFile(path, print);
  // A name such as /dev/stdout means the open file, not its successor.
  SmallString<128> target;
  if (fs::is_regular_file(path) && !path.starts_with("/dev/") &&
      !fs::real_path(path, target) && fs::can_write(target))
    return replaceFile(target, print);
  return writeInPlace(path, print);
}

static Error explain(std::error_code code, StringRef path) {
  if (!code)
    return Error::success();
  std::string name = path == "-" ? "the output" : ("'" + path + "'").str();
  return createStringError(code,
                           "cannot write " + name + ": " + code.message());
}

Error kabi::writeOutput(StringRef path, Printer print) {
  return explain(write(path, print), path);
}

Error kabi::writeScratchFile(StringRef path, StringRef bytes) {
  return explain(writeInPlace(path, [&](raw_ostream &os) { os << bytes; }),
                 path);
}
