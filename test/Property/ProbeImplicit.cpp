//===- ProbeImplicit.cpp - Ways to read implicit arguments ----------------===//

#include "Writer.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::property;

std::optional<uint64_t> property::getImplicitValue(StringRef name,
                                                   const run::Call &call) {
  const exec::Launch &launch = call.launch;
  unsigned d = 0;
  if (name.drop_back().ends_with("_")) {
    d = name.back() - 'x';
    name = name.drop_back(2);
  }
  return llvm::StringSwitch<std::optional<uint64_t>>(name)
      .Case("block_count", launch.gridSize[d] / launch.groupSize[d])
      .Cases({"group_size", "workgroup_size"}, launch.groupSize[d])
      .Case("remainder", launch.gridSize[d] % launch.groupSize[d])
      .Case("grid_size", launch.gridSize[d])
      .Case("global_offset", launch.globalOffset[d])
      .Case("grid_dims", launch.dimensions)
      .Case("dynamic_lds_size", launch.dynamicLdsSize)
      .Case("printf_buffer", call.fields.printfBuffer)
      .Case("hostcall_buffer", call.fields.hostcallBuffer)
      .Case("multigrid_sync_arg", call.fields.multigridSyncArg)
      .Case("heap_v1", call.fields.heap)
      .Case("default_queue", call.fields.defaultQueue)
      .Case("completion_action", call.fields.completionAction)
      .Case("queue_ptr", call.fields.queuePtr)
      .Default(std::nullopt);
}

namespace {
/// One field, or those for x, y and z.
struct Row {
  StringLiteral name;
  unsigned size, count;
  /// Offsets in the block of v5 and of v4, and in the packet; -1 if absent.
  int v5, v4, packet;
  bool isKnownUnderHip;

  int getOffset(unsigned version) const {
    return packet >= 0 ? packet : version == 4 ? v4 : v5;
  }
  std::string getName(unsigned d) const {
    return count == 1 ? name.str() : (name + "_" + Twine(char('x' + d))).str();
  }
  const char *getIntrinsic() const {
    return packet >= 0 ? "dispatch.ptr" : "implicitarg.ptr";
  }
};
} // namespace

static constexpr Row rows[] = {{"block_count", 4, 3, 0, -1, -1, true},
                               {"group_size", 2, 3, 12, -1, -1, true},
                               {"remainder", 2, 3, 18, -1, -1, true},
                               {"workgroup_size", 2, 3, -1, -1, 4, true},
                               {"grid_size", 4, 3, -1, -1, 12, true},
                               {"global_offset", 8, 3, 40, 0, -1, true},
                               {"grid_dims", 2, 1, 64, -1, -1, false},
                               {"hostcall_buffer", 8, 1, 80, 24, -1, false},
                               {"multigrid_sync_arg", 8, 1, 88, 48, -1, false},
                               {"heap_v1", 8, 1, 96, -1, -1, false},
                               {"default_queue", 8, 1, 104, 32, -1, false},
                               {"completion_action", 8, 1, 112, 40, -1, false}};

static const Row &pickRow(Random &random,
                          function_ref<bool(const Row &)> isFit) {
  while (true)
    if (const Row &row =
            rows[random.below(random.oneIn(2) ? 6 : std::size(rows))];
        isFit(row))
      return row;
}

/// Reads a field by its name, or else at its offset.
Value Writer::readImplicit(StringRef name, unsigned dimension) {
  const Row &row =
      *llvm::find_if(rows, [&](const Row &row) { return row.name == name; });
  if (recipe.frontEnd == FrontEnd::Dialect)
    return create<ImplicitOp>(*symbolizeImplicit(row.getName(dimension)));
  Value base = callIntrinsic(getPointer(Constant), row.getIntrinsic());
  return create<LLVM::LoadOp>(
      builder.getIntegerType(8 * row.size),
      advance(base, row.getOffset(recipe.sourceVersion) + dimension * row.size),
      row.size);
}

/// Reads one field, in the kernel or in a callee.
void Writer::probeImplicit() {
  bool isInCallee = random.oneIn(5);
  bool isByName = recipe.frontEnd == FrontEnd::Dialect;
  unsigned version = recipe.target.codeObjectVersion;
  const Row &row = pickRow(random, [&](const Row &row) {
    // What v4 lacks is derived from the packet, but not in imported callees.
    bool isDerived = row.name != "heap_v1" && (isByName || !isInCallee);
    return (row.isKnownUnderHip || !recipe.isForHip) &&
           (isByName || row.getOffset(recipe.sourceVersion) >= 0) &&
           (isDerived || row.getOffset(version) >= 0);
  });
  unsigned d = random.below(row.count);
  std::string name = row.getName(d);
  auto read = [&](ValueRange) { return readImplicit(row.name, d); };
  observe({isInCallee ? callFunction("get_" + name, {}, read) : read({}),
           perCase([&](unsigned c) {
             return APInt(8 * row.size, *getImplicitValue(name, cases[c].call));
           })});
}

/// Reads across or within the fields for x, y and z, or picks one at run time.
void Writer::probeImplicitBytes() {
  unsigned version = recipe.target.codeObjectVersion;
  if ((recipe.sourceVersion == 4) != (version == 4) ||
      (recipe.frontEnd == FrontEnd::Dialect && version == 4))
    return probeImplicit();
  const Row &row = pickRow(random, [&](const Row &row) {
    return row.count == 3 && row.getOffset(version) >= 0;
  });
  int first = row.getOffset(version);
  Object fields{
      advance(callIntrinsic(getPointer(Constant), row.getIntrinsic()), first),
      llvm::MinAlign(4, first), perCase([&](unsigned c) {
        Bytes bytes(3 * row.size);
        for (unsigned d = 0; d < 3; ++d)
          writeBits(bytes, d * row.size,
                    APInt(8 * row.size,
                          *getImplicitValue(row.getName(d), cases[c].call)));
        return bytes;
      })};
  Type type = pickPlainType(random, builder, fields.size());
  uint64_t size = getWidth(type) / 8;
  // A run-time index keeps every field, and HIP then sets up its device heap.
  observe(load(fields,
               !recipe.isForHip && random.oneIn(3)
                   ? pickIndexedAddress(fields, size)
                   : getAddress(fields, random.below(fields.size() - size + 1)),
               type));
}

void Writer::probeSizeQuery() {
  if (recipe.frontEnd != FrontEnd::GpuFunc &&
      recipe.frontEnd != FrontEnd::Dialect)
    return probeImplicit();
  unsigned d = random.below(3);
  if (random.oneIn(2) || (!hasUniformGroups && !isGuarded))
    return observe(
        {create<gpu::GridDimOp>(gpu::Dimension(d)), perCase([&](unsigned c) {
           return APInt(64, cases[c].call.launch.getGroupCount(d));
         })});
  observe({create<gpu::BlockDimOp>(gpu::Dimension(d)), perCase([&](unsigned c) {
             const exec::Launch &launch = cases[c].call.launch;
             uint32_t before = cases[c].groupId[d] * launch.groupSize[d];
             return APInt(64, std::min(launch.groupSize[d],
                                       launch.gridSize[d] - before));
           })});
}

/// A callee reads one of two fields of the block.
void Writer::probeImplicitChoice() {
  unsigned version = recipe.target.codeObjectVersion;
  if ((recipe.sourceVersion == 4) != (version == 4) ||
      (recipe.frontEnd == FrontEnd::Dialect && version == 4))
    return probeImplicit();
  const Row &row = pickRow(random, [&](const Row &row) {
    return row.count == 3 && row.getOffset(version) >= 0;
  });
  Traced isY = pickCondition();
  auto read = [&](ValueRange parameters) -> Value {
    Value x = advance(callIntrinsic(getPointer(Constant), row.getIntrinsic()),
                      row.getOffset(version));
    return create<LLVM::LoadOp>(
        builder.getIntegerType(8 * row.size),
        create<LLVM::SelectOp>(parameters[0], advance(x, row.size), x),
        row.size);
  };
  observe({callFunction("choose_" + row.name, isY.value, read),
           perCase([&](unsigned c) {
             return APInt(
                 8 * row.size,
                 *getImplicitValue(row.getName(isY[c] != 0), cases[c].call));
           })});
}

/// Reads an argument at its stock offset, by one of the roads to the segment.
void Writer::probeSegment() {
  Traced wanted =
      addControl(builder.getI32Type(), [&](unsigned) { return random.next(); });
  Type pointer = getPointer(Constant);
  auto readAt = [&](Value base, Value offset) -> Value {
    return create<LLVM::LoadOp>(
        builder.getI32Type(),
        create<LLVM::GEPOp>(pointer, builder.getI8Type(), base, offset), 4);
  };
  auto throughPacket = [&](ValueRange offset) {
    Value packet = callIntrinsic(pointer, "dispatch.ptr");
    return readAt(create<LLVM::LoadOp>(pointer, advance(packet, 40), 8),
                  offset[0]);
  };
  auto throughBlock = [&](ValueRange offset) {
    return readAt(callIntrinsic(pointer, "implicitarg.ptr"), offset[0]);
  };

  unsigned version = recipe.target.codeObjectVersion;
  bool isFromBlock = !recipe.isForHip && recipe.sourceVersion > 4 &&
                     version > 4 && random.oneIn(3);
  Value offset = getConstant(64, 0);
  Argument &argument = arguments.back();
  (isFromBlock ? argument.fromBlock : argument.fromSegment).push_back(offset);
  if (isFromBlock)
    wanted.value = random.oneIn(2)
                       ? callFunction("before_block", offset, throughBlock)
                       : throughBlock(offset);
  else if (random.oneIn(3))
    wanted.value =
        readAt(callIntrinsic(pointer, "kernarg.segment.ptr"), offset);
  else
    wanted.value = random.oneIn(2)
                       ? callFunction("through_packet", offset, throughPacket)
                       : throughPacket(offset);
  observe(wanted);
}
