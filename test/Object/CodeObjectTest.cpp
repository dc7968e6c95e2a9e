//===- CodeObjectTest.cpp - Reading code objects and their plans ----------===//

#include "Errors.h"
#include "kabi/Object/ObjectPlan.h"
#include "kabi/Runtime/MessagePack.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/BinaryFormat/MsgPackWriter.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::object;
using namespace std::string_literals;

static StringRef getFile() {
  static auto file = std::move(*MemoryBuffer::getFile(KABI_TEST_OBJECT));
  return file->getBuffer();
}

static Expected<CodeObject> read(StringRef bytes) {
  return readCodeObject({bytes, "test"});
}

template <typename T>
static void append(std::string &bytes, const T &value) {
  bytes.append(reinterpret_cast<const char *>(&value), sizeof(value));
}

/// Returns an object that has only `metadata`, in `copies` sections.
static std::string withMetadata(const std::string &metadata,
                                unsigned copies = 1) {
  std::string note;
  append(note, ELF::Elf64_Nhdr{7, uint32_t(metadata.size()),
                               ELF::NT_AMDGPU_METADATA});
  note += "AMDGPU\0\0"s + metadata;
  note.resize(alignTo(note.size(), 4));

  ELF::Elf64_Ehdr header;
  std::memcpy(&header, getFile().data(), sizeof(header));
  header.e_shoff = sizeof(header);
  header.e_shnum = copies;
  ELF::Elf64_Shdr section = {};
  section.sh_type = ELF::SHT_NOTE;
  section.sh_offset = sizeof(header) + copies * sizeof(section);
  section.sh_size = note.size();
  std::string file;
  append(file, header);
  while (copies--)
    append(file, section);
  return file + note;
}

static std::string text(const std::string &value) {
  return char(0xa0 + value.size()) + value;
}

/// The first two entries of a top-level map.
static const std::string noKernels =
    text("amdhsa.kernels") + "\x90" + text("amdhsa.target") + text("gfx942");

TEST(CodeObject, ReadsMetadataAndDescriptor) {
  CodeObject object = cantFail(read(getFile()));
  EXPECT_EQ(object.chip, "gfx942");
  EXPECT_EQ(object.version, 6u);
  const Kernel &fill = object.kernels[0];
  EXPECT_EQ(fill.name, "fill");
  EXPECT_EQ(fill.segmentSize, 12u);
  ASSERT_EQ(fill.args.size(), 2u);
  EXPECT_EQ(fill.args[1].name, "value");
  EXPECT_EQ(fill.args[1].offset, 8u);
  EXPECT_EQ(fill.descriptor.preloadLength, 3u);
  EXPECT_EQ(fill.descriptor.userSgprCount, 7u);
  EXPECT_EQ(fill.descriptor.getFirstSgpr(UserSgpr::KernargPointer), 2u);
  EXPECT_EQ(fill.descriptor.getFirstSgpr(UserSgpr::Preload), 4u);
  EXPECT_FALSE(fill.descriptor.getFirstSgpr(UserSgpr::QueuePointer));
  EXPECT_EQ(fill.prologueSize, 256u);
  uint8_t endProgram[] = {0, 0, 0x81, 0xbf};
  EXPECT_EQ(fill.code.take_back(4), ArrayRef(endProgram));
}

TEST(CodeObject, RefusesEveryTruncation) {
  for (size_t size = 0; size < getFile().size(); ++size) {
    // A copy, so that a sanitizer sees a read past its end.
    std::vector<char> part(getFile().begin(), getFile().begin() + size);
    EXPECT_TRUE(failsWith(read({part.data(), size}), "")) << size;
  }
}

TEST(CodeObject, KeepsCodeInsideTheFileWhateverByteChanges) {
  std::string file = getFile().str();
  for (char &byte : file) {
    byte = ~byte;
    if (std::optional<CodeObject> object = expectedToOptional(read(file))) {
      for (const Kernel &kernel : object->kernels) {
        EXPECT_LE(kernel.code.end(), StringRef(file).bytes_end());
        consumeError(derivePlan(kernel).takeError());
      }
    }
    byte = ~byte;
  }
}

TEST(CodeObject, NamesAnUnsupportedVersion) {
  std::string file = getFile().str();
  file[ELF::EI_ABIVERSION] = ELF::ELFABIVERSION_AMDGPU_HSA_V3;
  EXPECT_TRUE(failsWith(read(file), "version 3 is not supported"));
}

TEST(Metadata, SkipsUnknownValuesOfAnyShape) {
  std::string deep = std::string(1 << 20, '\x91') + '\0';
  std::string keyedByArray = "\x81\x91\x01\x02";
  for (const std::string &value : {deep, keyedByArray})
    EXPECT_TRUE(expectedToOptional(
        read(withMetadata("\x83" + noKernels + text("vendor") + value))));
}

TEST(Metadata, ReadsWhatLLVMWrites) {
  std::string note;
  raw_string_ostream os(note);
  msgpack::Writer writer(os);
  std::vector<uint64_t> sizes = {0,  1,  2,   4,   8,     15,   16,
                                 31, 32, 255, 256, 65535, 65536};
  for (uint64_t size : sizes) {
    std::string bytes(size, 'x');
    writer.writeArraySize(8 + size);
    writer.writeNil();
    writer.write(true);
    writer.write(-int64_t(size * size));
    writer.write(size * size);
    writer.write(0.1 * size);
    writer.write(MemoryBufferRef(bytes, ""));
    writer.writeExt(7, MemoryBufferRef(bytes, ""));
    writer.writeMapSize(size);
    for (uint64_t i = 0; i < 3 * size; ++i)
      writer.write(i);
    writer.write(StringRef(bytes));
    writer.write(size);
  }
  MessagePackReader reader(note);
  for (uint64_t size : sizes) {
    reader.skip();
    EXPECT_EQ(reader.readString().size(), size);
    EXPECT_EQ(reader.readNumber(), size);
  }
  EXPECT_EQ(reader.getFault(), "");
}

TEST(Metadata, NamesItsFault) {
  std::string kernels = "\x81" + text("amdhsa.kernels");
  std::pair<std::string, const char *> cases[] = {
      {"\x90", "expected a map"},
      {"\x81\x90\x01", "a key that is not a string"},
      {"\x80", "'amdhsa.kernels' is missing"},
      {kernels + "\xdd\xff\xff\xff\xff", "the note ends early"},
      {kernels + "\x91\x80", "of kernel 0: '.name' is missing"},
      {kernels + "\x91\x81" + text(".sgpr_count") + "\xff",
       "expected an unsigned 32-bit number after '.sgpr_count'"},
      {kernels + "\x91\x81" + text(".args") + "\x91\x81" +
           text(".kabi.extension") + text("float"),
       "unknown extension 'float'"},
  };
  for (const auto &[metadata, message] : cases)
    EXPECT_TRUE(failsWith(read(withMetadata(metadata)), message));
}

TEST(Metadata, IsNotReadManyTimesOver) {
  std::string padded = "\x82" + noKernels + std::string(4096, '\0');
  EXPECT_TRUE(failsWith(read(withMetadata(padded, 100)),
                        "note sections are larger than the file"));
}

TEST(ObjectPlan, ClipsHiddenFieldsToTheSegment) {
  CodeObject object = cantFail(read(getFile()));
  ASSERT_GT(object.kernels[1].args.back().offset, 40u);
  plan::Kernel plan = cantFail(derivePlan(object.kernels[1]));
  EXPECT_EQ(plan.segmentSize, 40u);
  ASSERT_EQ(plan.arguments.size(), 2u);
  EXPECT_EQ(plan.arguments[0].kind, plan::ValueKind::Pointer);
  EXPECT_EQ(plan.arguments[1].bits, 96u);
  EXPECT_EQ(plan.arguments[1].align, 4u);
  ASSERT_EQ(plan.hiddenSlots.size(), 5u);
  EXPECT_EQ(plan.hiddenSlots.back().field, plan::HiddenField::GroupSizeY);
  EXPECT_EQ(plan.hiddenSlots.back().offset, 38u);
}

TEST(ObjectPlan, IsNotGuessed) {
  const Kernel sound = cantFail(read(getFile())).kernels[1];
  Kernel kernel = sound;
  kernel.args[1].originalIndex = 4;
  EXPECT_TRUE(failsWith(derivePlan(kernel), "rewritten arguments"));
  kernel = sound;
  kernel.args[2].kind = "hidden_novelty";
  EXPECT_TRUE(failsWith(derivePlan(kernel), "unknown field: hidden_novelty"));
  kernel = sound;
  kernel.args[1].offset = 4;
  EXPECT_TRUE(failsWith(derivePlan(kernel), "overlap"));
}

TEST(ObjectPlan, ReadsOnlyAStoredPlanThatAgreesWithTheMetadata) {
  CodeObject object = cantFail(read(getFile()));
  plan::Plan stored{{cantFail(derivePlan(object.kernels[0]))}};
  stored.kernels[0].arguments[1].type = "i8";
  std::string note = plan::encode(stored);
  object.planNotes = {note};
  plan::Plan plan = cantFail(readStoredPlan(object));
  ASSERT_EQ(plan.kernels.size(), 1u);
  EXPECT_EQ(plan.kernels[0].arguments[1].type, "i8");

  object.kernels[0].args[1].offset = 9;
  EXPECT_TRUE(
      failsWith(readStoredPlan(object), "'fill' disagrees with the metadata"));
  object.planNotes = {StringRef(note).drop_back()};
  EXPECT_TRUE(failsWith(readStoredPlan(object), "launch plan"));
}
