//===- WriteIndices.cpp - Index arithmetic as a kernel --------------------===//

#include "Writer.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::property;
using namespace kabi::property::indices;

class Writer::IndexWriter {
public:
  IndexWriter(Writer &writer, const Program &program)
      : writer(writer), program(program), builder(writer.builder),
        random(writer.random), parameters(program.parameters.size()),
        values(program.nodes.size()) {}

  void addParameters();
  void writeAll(ArrayRef<Id> body) {
    for (Id id : body)
      values[id] = writeNode(program.nodes[id]);
  }

private:
  template <typename OpT, typename... Operands>
  OpT create(Operands &&...operands) {
    return writer.create<OpT>(std::forward<Operands>(operands)...);
  }
  Type getType(const Parameter &parameter);
  void addView(const View &view);
  Value writeGridQuery(const Node &node);
  Value writeAccess(const Node &node);
  Value writeIf(const Node &node);
  void writeLoop(const Node &node);
  void leaveUnless(Value condition, Block *exit);
  Value writeArithmetic(const Node &node);
  Value writeNode(const Node &node);

  Writer &writer;
  const Program &program;
  ImplicitLocOpBuilder &builder;
  Random &random;
  std::vector<Value> parameters, values;
  Value memref;
  Block *loopExit = nullptr;
};

Type Writer::IndexWriter::getType(const Parameter &parameter) {
  if (parameter.role == Role::Pointer)
    return writer.getPointer(random.pick({Flat, Global}));
  return builder.getIntegerType(parameter.width);
}

void Writer::IndexWriter::addView(const View &view) {
  constexpr int64_t dynamic = ShapedType::kDynamic;
  SmallVector<int64_t> shape(view.sizes.size(), dynamic);
  Argument &argument = writer.addArgument(
      MemRefType::get(shape, builder.getI32Type(),
                      view.isStrided
                          ? builder.getAttr<StridedLayoutAttr>(dynamic, shape)
                          : MemRefLayoutAttrInterface()),
      Passing::Value);
  parameters[view.pointer] = memref = argument.handle;
  SmallVector<unsigned> fields = {view.pointer, view.offset};
  llvm::append_range(fields, view.sizes);
  llvm::append_range(fields, view.strides);
  for (Bytes &bytes : argument.bytes)
    bytes.resize(8 * (1 + fields.size()));
  auto metadata = create<memref::ExtractStridedMetadataOp>(memref);
  for (auto [i, field] : llvm::enumerate(fields)) {
    argument.parameters.emplace_back(field, 8 * (1 + i));
    if (i)
      parameters[field] = create<arith::IndexCastOp>(
          getType(program.parameters[field]), metadata->getResult(i));
  }
}

/// Passes each parameter alone, or with its neighbours as a struct.
void Writer::IndexWriter::addParameters() {
  if (program.view)
    addView(*program.view);
  SmallVector<unsigned> pending;
  for (auto [i, value] : llvm::enumerate(parameters))
    if (!value)
      pending.push_back(i);
  for (ArrayRef<unsigned> rest = pending; !rest.empty();) {
    bool isStruct = random.oneIn(4);
    ArrayRef<unsigned> group =
        rest.take_front(isStruct ? random.between(1, 6) : 1);
    rest = rest.drop_front(group.size());
    SmallVector<Type> types;
    for (unsigned i : group)
      types.push_back(getType(program.parameters[i]));
    Type type =
        isStruct
            ? LLVM::LLVMStructType::getLiteral(builder.getContext(), types,
                                               /*isPacked=*/random.oneIn(8))
            : types.front();
    Argument &argument = writer.addArgument(
        type, isStruct && !random.oneIn(3) ? Passing::ByRef : Passing::Value);
    if (!isStruct && random.oneIn(2))
      argument.attrs.set(LLVM::LLVMDialect::getNoUndefAttrName(),
                         builder.getUnitAttr());
    for (auto [i, leaf] : llvm::zip_equal(group, getLeaves(type))) {
      argument.parameters.emplace_back(i, leaf.offset);
      parameters[i] = writer.readLeaf(argument, leaf, /*mayIndex=*/false).value;
    }
  }
}

Value Writer::IndexWriter::writeGridQuery(const Node &node) {
  Type type = builder.getIntegerType(node.width);
  auto dimension = gpu::Dimension(node.number);
  bool isId = node.op == Opcode::GroupId || node.op == Opcode::ItemId;
  // In the GPU dialect, a partial group is smaller, and counts. With a 32-bit
  // `index`, upstream's lowering of the sizes, which is the reference, is
  // invalid.
  bool hasGpuSizes = program.hasUniformGroups && writer.recipe.indexBits == 64;
  if (writer.recipe.frontEnd >= FrontEnd::GpuFunc && (isId || hasGpuSizes) &&
      !random.oneIn(4))
    return create<arith::IndexCastUIOp>(
        type,
        node.op == Opcode::GroupId  ? Value(create<gpu::BlockIdOp>(dimension))
        : node.op == Opcode::ItemId ? Value(create<gpu::ThreadIdOp>(dimension))
        : node.op == Opcode::GroupSize
            ? Value(create<gpu::BlockDimOp>(dimension))
            : Value(create<gpu::GridDimOp>(dimension)));

  auto read = [&](StringRef name, unsigned bits) {
    Value value = writer.readImplicit(name, node.number);
    return bits == node.width ? value : create<LLVM::ZExtOp>(type, value);
  };
  bool isFromPacket = writer.recipe.sourceVersion == 4 || random.oneIn(4);
  if (node.op == Opcode::GroupSize)
    return read(isFromPacket ? "workgroup_size" : "group_size", 16);
  if (node.op == Opcode::GroupCount && !isFromPacket)
    return read("block_count", 32);
  if (node.op == Opcode::GroupCount) {
    Value grid = read("grid_size", 32);
    return create<LLVM::UDivOp>(grid, read("workgroup_size", 16));
  }
  Value id = writer.callIntrinsic(
      builder.getI32Type(),
      (node.op == Opcode::GroupId ? "workgroup.id." : "workitem.id.") +
          Twine(char('x' + node.number)));
  return node.width == 32 ? id : create<LLVM::ZExtOp>(type, id);
}

Value Writer::IndexWriter::writeAccess(const Node &node) {
  const Access &access = program.accesses[node.number];
  Value last = values[node.operands.back()];
  if (access.scales.empty()) {
    SmallVector<Value> subscripts;
    for (Id operand : ArrayRef(node.operands).drop_back())
      subscripts.push_back(
          create<arith::IndexCastOp>(builder.getIndexType(), values[operand]));
    create<memref::StoreOp>(last, memref, subscripts);
    return {};
  }
  Value pointer = parameters[access.pointer];
  for (auto [operand, scale] : llvm::zip(node.operands, access.scales))
    pointer = create<LLVM::GEPOp>(
        pointer.getType(), LLVM::LLVMArrayType::get(builder.getI8Type(), scale),
        pointer, values[operand],
        access.isInBounds ? LLVM::GEPNoWrapFlags::inbounds
                          : LLVM::GEPNoWrapFlags::none);
  if (node.op == Opcode::Load)
    return create<LLVM::LoadOp>(builder.getIntegerType(node.width), pointer,
                                node.width / 8);
  create<LLVM::StoreOp>(last, pointer, getWidth(last.getType()) / 8);
  return {};
}

Value Writer::IndexWriter::writeIf(const Node &node) {
  Value otherwise = values[node.operands[2]];
  Block *taken = writer.addBlock(),
        *join = writer.addBlock(otherwise.getType());
  create<LLVM::CondBrOp>(values[node.operands[0]], taken, ValueRange(), join,
                         otherwise);
  builder.setInsertionPointToEnd(taken);
  writeAll(node.body);
  create<LLVM::BrOp>(values[node.operands[1]], join);
  builder.setInsertionPointToEnd(join);
  return join->getArgument(0);
}

void Writer::IndexWriter::writeLoop(const Node &node) {
  auto getIncoming = [&](unsigned operand) {
    return llvm::map_to_vector(node.operands, [&](Id carried) {
      return values[program.nodes[carried].operands[operand]];
    });
  };
  SmallVector<Value> initial = getIncoming(0);
  Block *header = writer.addBlock(ValueRange(initial).getTypes());
  Block *outerExit = std::exchange(loopExit, writer.addBlock());
  create<LLVM::BrOp>(initial, header);
  builder.setInsertionPointToEnd(header);
  for (auto [carried, value] :
       llvm::zip_equal(node.operands, header->getArguments()))
    values[carried] = value;
  writeAll(node.body);
  create<LLVM::BrOp>(getIncoming(1), header);
  builder.setInsertionPointToEnd(std::exchange(loopExit, outerExit));
}

/// Without an exit, the kernel returns.
void Writer::IndexWriter::leaveUnless(Value condition, Block *exit) {
  Block *rest = writer.addBlock(), *other = exit ? exit : writer.addBlock();
  create<LLVM::CondBrOp>(condition, rest, other);
  if (!exit) {
    builder.setInsertionPointToEnd(other);
    create<LLVM::ReturnOp>(ValueRange());
  }
  builder.setInsertionPointToEnd(rest);
}

Value Writer::IndexWriter::writeArithmetic(const Node &node) {
  SmallVector<Value, 3> operands =
      llvm::map_to_vector<3>(node.operands, [&](Id id) { return values[id]; });
  if (node.op >= Opcode::Eq && node.op <= Opcode::SLe) {
    using Predicate = LLVM::ICmpPredicate;
    static constexpr Predicate predicates[] = {Predicate::eq,  Predicate::ne,
                                               Predicate::ult, Predicate::ule,
                                               Predicate::slt, Predicate::sle};
    return create<LLVM::ICmpOp>(
        predicates[unsigned(node.op) - unsigned(Opcode::Eq)], operands[0],
        operands[1]);
  }
  static const llvm::DenseMap<Opcode, StringRef> names = {
      {Opcode::Add, "add"},        {Opcode::Sub, "sub"},
      {Opcode::Mul, "mul"},        {Opcode::UDiv, "udiv"},
      {Opcode::SDiv, "sdiv"},      {Opcode::URem, "urem"},
      {Opcode::SRem, "srem"},      {Opcode::Shl, "shl"},
      {Opcode::LShr, "lshr"},      {Opcode::AShr, "ashr"},
      {Opcode::And, "and"},        {Opcode::Or, "or"},
      {Opcode::Xor, "xor"},        {Opcode::UMin, "intr.umin"},
      {Opcode::UMax, "intr.umax"}, {Opcode::SMin, "intr.smin"},
      {Opcode::SMax, "intr.smax"}, {Opcode::Select, "select"},
      {Opcode::Trunc, "trunc"},    {Opcode::ZExt, "zext"},
      {Opcode::SExt, "sext"}};
  Operation *op = builder.OpBuilder::create(
      builder.getLoc(), builder.getStringAttr("llvm." + names.at(node.op)),
      operands, builder.getIntegerType(node.width));
  using LLVM::IntegerOverflowFlags;
  if (node.hasNsw || node.hasNuw)
    cast<LLVM::IntegerOverflowFlagsInterface>(op).setOverflowFlags(
        (node.hasNsw ? IntegerOverflowFlags::nsw : IntegerOverflowFlags::none) |
        (node.hasNuw ? IntegerOverflowFlags::nuw : IntegerOverflowFlags::none));
  if (node.isExact)
    cast<LLVM::ExactFlagInterface>(op).setIsExact(true);
  return op->getResult(0);
}

Value Writer::IndexWriter::writeNode(const Node &node) {
  switch (node.op) {
  case Opcode::Constant:
    return writer.getConstant(node.width, node.number);
  case Opcode::Parameter:
    return parameters[node.number];
  case Opcode::GroupId:
  case Opcode::ItemId:
  case Opcode::GroupSize:
  case Opcode::GroupCount:
    return writeGridQuery(node);
  case Opcode::Load:
  case Opcode::Store:
    return writeAccess(node);
  case Opcode::If:
    return writeIf(node);
  case Opcode::Loop:
    writeLoop(node);
    return {};
  case Opcode::BreakUnless:
  case Opcode::ReturnUnless:
    leaveUnless(values[node.operands[0]],
                node.op == Opcode::BreakUnless ? loopExit : nullptr);
    return {};
  default:
    return writeArithmetic(node);
  }
}

Sample Writer::writeIndices() {
  Program program = drawProgram(recipe, random, dimensions, hasUniformGroups);
  maxGroupSize = program.maxGroupSize;
  start();
  IndexWriter indexWriter(*this, program);
  indexWriter.addParameters();
  indexWriter.writeAll(program.body);
  Sample sample = finish();

  std::vector<Binding> bindings(program.parameters.size());
  unsigned position = 0;
  for (const Argument &argument : arguments) {
    bool isMemRef = isa<MemRefType>(argument.type);
    for (auto [parameter, offset] : argument.parameters)
      bindings[parameter] = isMemRef
                                ? Binding{position + unsigned(offset / 8), 0}
                                : Binding{position, offset};
    position += argument.getCallArgumentCount();
  }
  sample.drawCase = [program, bindings,
                     streams = Random(recipe.seed).fork(~uint64_t(index) - 1)](
                        const run::Call &blank, unsigned number,
                        GetGuard getGuard) {
    return drawCase(program, bindings, blank, streams.fork(number), getGuard);
  };
  return sample;
}
