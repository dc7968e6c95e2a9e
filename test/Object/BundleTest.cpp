//===- BundleTest.cpp - Finding code objects in bundles -------------------===//

#include "kabi/Object/Bundle.h"
#include "Errors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::object;
using compression::Format;

static std::string number(uint64_t value, unsigned size = 8) {
  return std::string(reinterpret_cast<const char *>(&value), size);
}

/// Returns a bundle whose entries all name `payload`.
static std::string bundle(const std::string &payload, unsigned entries = 1) {
  std::string id = "hipv4-amdgcn-amd-amdhsa--gfx942";
  std::string bytes = "__CLANG_OFFLOAD_BUNDLE__" + number(entries);
  uint64_t offset = bytes.size() + entries * (24 + id.size());
  while (entries--)
    bytes += number(offset) + number(payload.size()) + number(id.size()) + id;
  return bytes + payload;
}

static std::string compress(const std::string &plain, unsigned version = 3,
                            Format format = Format::Zstd,
                            int64_t sizeError = 0) {
  SmallVector<uint8_t> data;
  compression::compress(format, arrayRefFromStringRef(plain), data);
  unsigned width = version == 3 ? 8 : 4;
  return "CCOB" + number(version, 2) + number(unsigned(format), 2) +
         number(16 + 2 * width + data.size(), version == 1 ? 0 : width) +
         number(plain.size() + sizeError, width) + number(/*hash*/ 0) +
         toStringRef(data).str();
}

static Expected<FoundObjects> unbundle(StringRef bytes,
                                       uint64_t limit = defaultExpansionLimit) {
  return findCodeObjects({bytes, "test"}, limit);
}

static const std::string payload = "\177ELF CCOB __CLANG_OFFLOAD_BUNDLE__";

TEST(Bundle, ReadsARunOfEveryForm) {
  std::string plain = bundle(payload);
  std::string file = plain + std::string(5, '\0') + compress(plain) +
                     compress(plain, 1) + compress(plain, 1, Format::Zlib) +
                     compress(plain, 2, Format::Zlib) + plain +
                     compress(plain, 1);
  FoundObjects found = cantFail(unbundle(file));
  ASSERT_EQ(found.objects.size(), 7u);
  for (MemoryBufferRef object : found.objects)
    EXPECT_EQ(object.getBuffer(), payload);
}

TEST(Bundle, RefusesEveryTruncation) {
  for (const std::string &file : {bundle(payload), compress(bundle(payload))})
    for (size_t size = 0; size < file.size(); ++size) {
      std::vector<char> part(file.begin(), file.begin() + size);
      EXPECT_TRUE(failsWith(unbundle({part.data(), size}), "offload bundle"));
    }
}

TEST(Bundle, NamesItsFault) {
  std::string plain = bundle(payload);
  std::pair<std::string, const char *> cases[] = {
      {plain + "junk", "expected an offload bundle at byte 121"},
      {bundle("BC\xc0\xde"), "hold no AMDGPU code object"},
      {bundle(payload + std::string(200, 'x'), 2), "overlap"},
      {"__CLANG_OFFLOAD_BUNDLE__" + number(-1), "ends inside its header"},
      {compress(plain, 4), "version 4 is not supported"},
      {compress(plain).replace(6, 1, "\7"), "unknown method 7"},
      {compress(plain, 3, Format::Zstd, -1), "cannot decompress"},
      {compress(plain, 3, Format::Zstd, 1), "shorter than its header says"},
      {compress(plain, 3, Format::Zstd, 1ll << 60), "limit of 4096 MiB"},
      {compress(plain, 3, Format::Zstd, 1 << 30), "cannot expand to"},
      {compress(compress(plain)), "holds no offload bundle"},
  };
  for (const auto &[file, message] : cases)
    EXPECT_TRUE(failsWith(unbundle(file), message));
}

TEST(Bundle, LimitsTheSumOfExpansions) {
  std::string one = compress(bundle(payload + std::string(700 << 10, 'x')));
  EXPECT_TRUE(expectedToOptional(unbundle(one, 1 << 20)));
  EXPECT_TRUE(failsWith(unbundle(one + one, 1 << 20), "limit of 1 MiB"));
}
