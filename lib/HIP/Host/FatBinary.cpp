//===- FatBinary.cpp - The plans of a program's own code objects ----------===//

#include "FatBinary.h"

#include <cstring>
#include <dlfcn.h>

using namespace kabi;
using namespace kabi::hip;
using plan::Error;
using plan::Result;

namespace {
struct Cursor {
  bool skip(std::string_view magic) {
    bool isThere = std::strncmp(at, magic.data(), magic.size()) == 0;
    at += isThere ? magic.size() : 0;
    return isThere;
  }
  uint64_t readNumber(size_t width) {
    uint64_t number = 0;
    std::memcpy(&number, at, width);
    at += width;
    return number;
  }

  const char *at;
};
} // namespace

/// Few programs are compressed, so the others do not depend on these libraries.
template <typename Type>
static Type *loadFunction(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY);
  return handle ? reinterpret_cast<Type *>(dlsym(handle, name)) : nullptr;
}

static Result<std::string> decompress(const char *bundle, Cursor cursor) {
  uint64_t version = cursor.readNumber(2), method = cursor.readNumber(2);
  if (version != 2 && version != 3)
    return Error{Error::Malformed, "the bundle is compressed in version " +
                                       std::to_string(version) +
                                       " of the format, not in 2 or 3"};
  size_t width = version == 3 ? 8 : 4;
  const char *end = bundle + cursor.readNumber(width);
  std::string plain(cursor.readNumber(width), '\0');
  const char *data = cursor.at + /*hash*/ 8;

  size_t size = plain.size();
  bool isDone = false;
  if (method == 0) {
    auto *run = loadFunction<int(void *, size_t *, const void *, size_t)>(
        "libz.so.1", "uncompress");
    isDone = run && run(plain.data(), &size, data, end - data) == 0;
  } else {
    auto *run = loadFunction<size_t(void *, size_t, const void *, size_t)>(
        "libzstd.so.1", "ZSTD_decompress");
    isDone = run && run(plain.data(), size, data, end - data) == size;
  }
  if (isDone)
    return plain;
  return Error{Error::Malformed,
               std::string("cannot decompress the bundle with ") +
                   (method == 0 ? "libz.so.1" : "libzstd.so.1")};
}

Result<std::vector<ObjectPlan>> hip::readPlans(const char *bundle) {
  Cursor cursor{bundle};
  if (cursor.skip("CCOB")) {
    Result<std::string> plain = decompress(bundle, cursor);
    return plain ? readPlans(plain->data()) : plain.error();
  }
  if (!cursor.skip("__CLANG_OFFLOAD_BUNDLE__"))
    return Error{Error::Malformed, "the device code is not an offload bundle"};

  std::vector<ObjectPlan> objects;
  for (uint64_t count = cursor.readNumber(8); count; --count) {
    uint64_t offset = cursor.readNumber(8), size = cursor.readNumber(8);
    uint64_t idSize = cursor.readNumber(8);
    // As in "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
    std::string_view id(cursor.at, idSize);
    cursor.at += idSize;
    if (id.rfind("host-", 0) == 0)
      continue;
    ObjectPlan &object = objects.emplace_back();
    size_t begin = id.find("gfx");
    // SPIR-V names no processor, and has no plan.
    if (begin == id.npos)
      continue;
    object.processor = id.substr(begin, id.find(':') - begin);
    Result<std::string_view> note = plan::findNote({bundle + offset, size});
    if (!note && note.error().kind == Error::NoPlan)
      continue;
    if (!note)
      return note.error();
    KabiPlan *opened = nullptr;
    char message[256];
    if (kabiPlanOpenStored(note->data(), note->size(), &opened, message,
                           sizeof(message)))
      return Error{Error::Malformed, message};
    object.plan.reset(opened);
  }
  return objects;
}
