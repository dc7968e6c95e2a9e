//===- CompilerTest.c - The compiler's C API, from C ----------------------===//

#include "kabi-c/Compiler.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                      \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

static const char source[] =
    "gpu.module @kernels {\n"
    "  gpu.func @put(%unused: i64, %value: i32, %out: !llvm.ptr<1>) kernel {\n"
    "    llvm.store %value, %out : i32, !llvm.ptr<1>\n"
    "    gpu.return\n"
    "  }\n"
    "}this is past the end";
static const KabiInput input = {
    source, sizeof source - sizeof "this is past the end", "put.mlir"};
static const KabiOption packed[] = {
    {"chip", "gfx942"}, {"abi", "pack"}, {"timing", "true"}};

static KabiResult *compile(void) {
  return kabiCompile(input, KabiOutputCodeObject, packed, 2);
}

static bool haveSameData(const KabiResult *a, const KabiResult *b) {
  return kabiResultGetSize(a) == kabiResultGetSize(b) &&
         !memcmp(kabiResultGetData(a), kabiResultGetData(b),
                 kabiResultGetSize(a));
}

/// These two destroy `result`.
static bool printed(KabiResult *result, const char *text) {
  bool found =
      kabiResultSucceeded(result) && strstr(kabiResultGetData(result), text);
  kabiResultDestroy(result);
  return found;
}

static bool refused(KabiResult *result, const char *text) {
  const KabiDiagnostic *first = kabiResultGetDiagnostic(result, 0);
  bool found = !kabiResultSucceeded(result) && !kabiResultGetSize(result) &&
               first->severity == KabiSeverityError &&
               strstr(first->message, text);
  kabiResultDestroy(result);
  return found;
}

static void testCompile(void) {
  KabiResult *result = kabiCompile(input, KabiOutputCodeObject, packed, 3);
  EXPECT(kabiResultSucceeded(result) && !kabiResultGetNumDiagnostics(result));
  EXPECT(!strcmp(kabiResultGetTiming(result, 0)->name, "Reading"));
  EXPECT(!kabiResultGetTiming(result, kabiResultGetNumTimings(result)));

  KabiInput object = {kabiResultGetData(result), kabiResultGetSize(result), 0};
  KabiPlan *plan;
  EXPECT(!kabiPlanOpen(object.data, object.size, &plan, NULL, 0));
  EXPECT(kabiKernelGetSegmentSize(kabiPlanFindKernel(plan, "put")) == 12);
  kabiPlanClose(plan);

  EXPECT(printed(kabiInspect(object, KabiReportJson, NULL, 0),
                 "\"kernarg_size\": 12"));
  EXPECT(refused(kabiExtractCodeObject(object, "gfx90a"), "has gfx942"));
  EXPECT(printed(kabiExtractCodeObject(object, NULL), "ELF"));
  EXPECT(refused(kabiInspect(object, (KabiReportFormat)15, NULL, 0), "format"));
  kabiResultDestroy(result);
  EXPECT(printed(kabiCompile(input, KabiOutputAssembly, packed, 2), "endpgm"));
}

static void testErrors(void) {
  KabiInput cut = {source, strstr(source, "%out :") - source, "cut.mlir"};
  KabiResult *result = kabiCompile(cut, KabiOutputCodeObject, packed, 2);
  const KabiDiagnostic *error = kabiResultGetDiagnostic(result, 0);
  EXPECT(!strcmp(error->file, "cut.mlir") && error->line == 3);
  EXPECT(!kabiResultGetDiagnostic(result, kabiResultGetNumDiagnostics(result)));
  EXPECT(refused(result, "expected"));

  KabiInput empty = {NULL, 0, NULL};
  KabiOption unknown = {"chips", "gfx942"}, negative = {"threads", "-1"};
  EXPECT(refused(kabiCompile(empty, KabiOutputPlan, packed, 2), "is empty"));
  EXPECT(refused(kabiCompile(input, KabiOutputPlan, &unknown, 1), "'chips'"));
  EXPECT(refused(kabiCompile(input, KabiOutputPlan, &negative, 1), "'-1'"));
  EXPECT(refused(kabiInspect(empty, KabiReportText, NULL, 0), ""));

  KabiModule *module = (KabiModule *)&empty;
  EXPECT(refused(kabiModuleParse(cut, NULL, 0, &module), "") && !module);
}

static KabiModule *parse(void) {
  KabiModule *module;
  EXPECT(printed(kabiModuleParse(input, packed, 2, &module), ""));
  return module;
}

static void testModule(const KabiResult *expected) {
  KabiModule *module = parse();
  EXPECT(printed(kabiModuleRunPasses(module, "cse,kabi-raise", NULL, 0), ""));
  EXPECT(printed(kabiModulePrint(module, KabiModuleText), "kabi.kernel"));
  EXPECT(refused(kabiModuleRunPasses(module, "none", NULL, 0), "'none'"));
  EXPECT(refused(kabiModuleGetBinary(module, "kernels"), "no gpu.binary"));
  EXPECT(printed(kabiModuleRunPasses(
                     module, "builtin.module(kabi-lower-to-hsaco)", NULL, 0),
                 ""));
  KabiResult *binary = kabiModuleGetBinary(module, "kernels");
  EXPECT(haveSameData(binary, expected));
  kabiResultDestroy(binary);
  kabiModuleDestroy(module);
}

static void testRun(void) {
  KabiProgram *program;
  EXPECT(printed(kabiProgramCreate(input, packed, 2, &program), ""));
  KabiMemory *memory = kabiMemoryCreate();
  int32_t value = -7;
  uint64_t out = kabiMemoryAllocate(memory, "out", sizeof value);
  const void *arguments[] = {NULL, &value, &out};
  KabiDispatch dispatch = {
      .gridSize = {1, 1, 1}, .groupSize = {1, 1, 1}, .dimensions = 1};
  KabiOption check = {"check", "true"};
  EXPECT(printed(kabiProgramRun(program, "put", arguments, 3, &dispatch, memory,
                                &check, 1),
                 ""));
  EXPECT(*(int32_t *)kabiMemoryGetBytes(memory, out, 4) == value);
  EXPECT(!kabiMemoryGetBytes(memory, out, 5));

  out += 4;
  EXPECT(refused(
      kabiProgramRun(program, "put", arguments, 3, &dispatch, memory, NULL, 0),
      "'out'"));
  EXPECT(refused(
      kabiProgramRun(program, "put", arguments, 2, &dispatch, memory, NULL, 0),
      "number of arguments"));
  kabiMemoryDestroy(memory);
  kabiProgramDestroy(program);
}

static void *compileSource(void *unused) { return compile(); }

static void *compileModule(void *module) {
  return kabiModuleCompile(module, KabiOutputCodeObject, NULL, 0);
}

static void testThreads(const KabiResult *expected) {
  KabiModule *shared = parse();
  pthread_t threads[8];
  for (int i = 0; i < 8; ++i)
    pthread_create(&threads[i], NULL, i % 2 ? compileModule : compileSource,
                   shared);
  for (int i = 0; i < 8; ++i) {
    void *result;
    pthread_join(threads[i], &result);
    EXPECT(haveSameData(result, expected));
    kabiResultDestroy(result);
  }
  kabiModuleDestroy(shared);
}

/// Expects `expected` to be the description, or else a part of the error.
static void expectType(const char *type, const char *expected) {
  KabiResult *result = kabiDescribeType(type);
  EXPECT(kabiResultSucceeded(result)
             ? !strcmp(kabiResultGetData(result), expected)
             : !!strstr(kabiResultGetDiagnostic(result, 0)->message, expected));
  kabiResultDestroy(result);
}

static void testTypes(void) {
  expectType("memref<?x4xindex, affine_map<(i, j)[s] -> (i * 8 + j + s)>>",
             "{\"dense\":false,\"element\":{\"align\":8,\"bits\":64,\"kind\":"
             "\"integer\",\"size\":8},\"kind\":\"memref\",\"offset\":null,"
             "\"shape\":[null,4],\"strides\":[8,1]}");
  expectType("!llvm.struct<(i8, i64, ptr<3>)>",
             "{\"align\":8,\"bits\":192,\"kind\":\"struct\",\"offsets\":[0,8,"
             "16],\"size\":24}");
  expectType("memref<4xf32, affine_map<(i) -> (i mod 2)>>",
             "no strided layout");
  expectType("i32 i32", "trailing characters");
  expectType("", "expected");
}

static void testOtherBackend(void) {
  static const char ir[] = "define amdgpu_kernel void @k(i8 %dead, i32 %x) {\n"
                           "  novelty %x\n"
                           "}this is past the end";
  KabiInput text = {ir, sizeof ir - sizeof "this is past the end", "k.ll"};
  // The second call has the context of the first.
  for (int i = 0; i < 2; ++i)
    EXPECT(printed(kabiRewriteBoundary(text, packed, 2),
                   "@k.packed.lowered(i32 inreg %kabi.0,"));
  KabiResult *result = kabiFinishObject(text);
  EXPECT(!kabiResultSucceeded(result) &&
         strstr(kabiResultGetDiagnostic(result, 0)->message, "not an AMDGPU"));
  kabiResultDestroy(result);
}

int main(void) {
  EXPECT(kabiGetApiVersion() == KABI_API_VERSION);
  KabiResult *expected = compile();
  EXPECT(kabiResultSucceeded(expected));
  testCompile();
  testErrors();
  testModule(expected);
  testRun();
  testTypes();
  testOtherBackend();
  testThreads(expected);
  kabiResultDestroy(expected);
  return 0;
}
