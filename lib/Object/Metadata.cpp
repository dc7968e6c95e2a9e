//===- Metadata.cpp - Read a code object's MessagePack note ---------------===//

#include "Metadata.h"

#include "kabi/Runtime/MessagePack.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::object;

static plan::Extension readExtension(MessagePackReader &reader) {
  StringRef name = reader.readString();
  if (name != "sign" && name != "zero")
    reader.fail("unknown extension '" + name.str() + "'");
  return name == "sign" ? plan::Extension::Sign : plan::Extension::Zero;
}

static void readArgument(MessagePackReader &reader, ArgumentEntry &entry) {
  reader.readMap({".offset", ".size", ".value_kind"}, [&](StringRef key) {
    if (key == ".offset")
      entry.offset = reader.readNumber();
    else if (key == ".size")
      entry.size = reader.readNumber();
    else if (key == ".value_kind")
      entry.kind = reader.readString();
    else if (key == ".name")
      entry.name = reader.readString();
    else if (key == ".type_name")
      entry.typeName = reader.readString();
    else if (key == ".address_space")
      entry.addressSpace = reader.readString();
    else if (key == ".original_arg_index")
      entry.originalIndex = reader.readNumber();
    else if (key == ".original_arg_offset")
      entry.originalOffset = reader.readNumber();
    else if (key == ".kabi.extension")
      entry.extension = readExtension(reader);
    else
      reader.skip();
  });
  if (!isUInt<32>(uint64_t(entry.offset) + entry.size))
    reader.fail("an argument ends beyond 4 GiB");
}

static uint32_t *getNumberField(KernelMetadata &kernel, StringRef key) {
  return StringSwitch<uint32_t *>(key)
      .Case(".kernarg_segment_size", &kernel.segmentSize)
      .Case(".kernarg_segment_align", &kernel.segmentAlign)
      .Case(".sgpr_count", &kernel.sgprs)
      .Case(".vgpr_count", &kernel.vgprs)
      .Case(".agpr_count", &kernel.agprs)
      .Case(".sgpr_spill_count", &kernel.sgprSpills)
      .Case(".vgpr_spill_count", &kernel.vgprSpills)
      .Case(".private_segment_fixed_size", &kernel.scratchBytes)
      .Case(".group_segment_fixed_size", &kernel.ldsBytes)
      .Case(".wavefront_size", &kernel.waveSize)
      .Case(".max_flat_workgroup_size", &kernel.maxWorkgroupSize)
      .Default(nullptr);
}

static void readKernel(MessagePackReader &reader, KernelMetadata &kernel) {
  reader.readMap({".name", ".symbol", ".kernarg_segment_size"},
                 [&](StringRef key) {
                   kernel.hasFixedGroupSize |= key == ".reqd_workgroup_size";
                   if (uint32_t *field = getNumberField(kernel, key))
                     *field = reader.readNumber();
                   else if (key == ".name")
                     kernel.name = reader.readString();
                   else if (key == ".symbol")
                     kernel.descriptorSymbol = reader.readString();
                   else if (key == ".uses_dynamic_stack")
                     kernel.usesDynamicStack = reader.readBool();
                   else if (key == ".uniform_work_group_size")
                     kernel.needsWholeGroups = reader.readBool();
                   else if (key == ".args")
                     reader.readArray([&] {
                       readArgument(reader, kernel.args.emplace_back());
                     });
                   else
                     reader.skip();
                 });
}

Error kabi::object::readMetadata(StringRef note, CodeObject &object) {
  MessagePackReader reader(note);
  std::string place;
  reader.readMap({"amdhsa.kernels"}, [&](StringRef key) {
    if (key == "amdhsa.target")
      object.target = reader.readString();
    else if (key == "amdhsa.kernels")
      reader.readArray([&] {
        readKernel(reader, object.kernels.emplace_back());
        if (!reader.getFault().empty())
          place = " of kernel " + std::to_string(object.kernels.size() - 1);
      });
    else
      reader.skip();
  });
  if (reader.getFault().empty())
    return Error::success();
  return createStringError("corrupt metadata" + Twine(place) + ": " +
                           reader.getFault());
}
