// Compiles standard input, and writes its code object to standard output.

#include <kabi-c/Compiler.h>
#include <stdio.h>

int main(void) {
  static char text[1 << 20];
  KabiInput input = {text, fread(text, 1, sizeof text, stdin), "<stdin>"};
  KabiOption options[] = {{"chip", "gfx942"}, {"abi", "pack"}};
  KabiResult *result = kabiCompile(input, KabiOutputCodeObject, options, 2);
  for (size_t i = 0; i < kabiResultGetNumDiagnostics(result); ++i)
    fprintf(stderr, "%s\n", kabiResultGetDiagnostic(result, i)->message);
  bool succeeded = kabiResultSucceeded(result);
  if (succeeded)
    fwrite(kabiResultGetData(result), 1, kabiResultGetSize(result), stdout);
  kabiResultDestroy(result);
  return !succeeded;
}
