//===- ByteMap.cpp - A kernel's segment, ready to draw --------------------===//

#include "ByteMap.h"

#include "Names.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;
using kabi::object::ArgumentEntry;
using std::to_string;

/// Calls `visit` with the offset and size of each gap in the segment.
static void forEachGap(const kabi::object::Kernel &kernel,
                       function_ref<void(uint32_t, uint32_t)> visit) {
  SmallVector<std::pair<uint32_t, uint32_t>, 32> ranges;
  for (const ArgumentEntry &entry : kernel.args)
    if (entry.size && entry.offset < kernel.segmentSize &&
        entry.kind != "hidden_none")
      ranges.emplace_back(entry.offset, entry.offset + entry.size);
  ranges.emplace_back(kernel.segmentSize, kernel.segmentSize);
  sort(ranges);
  uint32_t cursor = 0;
  for (auto [begin, end] : ranges) {
    if (begin > cursor)
      visit(cursor, begin - cursor);
    cursor = std::max(cursor, end);
  }
}

uint32_t inspect::countPadding(const kabi::object::Kernel &kernel) {
  uint32_t total = 0;
  forEachGap(kernel, [&](uint32_t, uint32_t size) { total += size; });
  return total;
}

/// Describes `entry`, which is explicit entry number `index`.
static void describeArgument(const ArgumentEntry &entry, uint32_t index,
                             const plan::Kernel *plan, Span &span) {
  StringRef name = entry.name, type = entry.typeName;
  uint32_t argument = entry.originalIndex.value_or(index);
  uint32_t begin = entry.originalOffset.value_or(0);
  bool isPart = begin != 0;
  if (plan) {
    argument = plan->slots[index].argument;
    begin = plan->slots[index].argumentOffset;
    const plan::Argument &source = plan->arguments[argument];
    name = source.name.empty() ? name : StringRef(source.name);
    type = source.type;
    isPart = entry.size < source.size;
  }
  span.category = entry.kind == "by_value" ? Span::Value : Span::Pointer;
  span.label = name.empty() ? "arg" + to_string(argument) : toPrintable(name);
  span.shortLabel =
      name.empty() && entry.size == 1 ? "#" + to_string(argument) : span.label;
  if (isPart)
    span.label += "[" + to_string(begin) + ":" +
                  to_string(uint64_t(begin) + entry.size) + "]";
  // The type of the whole would misdescribe a part.
  span.type = toPrintable(type.empty() || isPart ? entry.kind : type);
  if (entry.extension != plan::Extension::None)
    span.remark = std::string(plan::getName(entry.extension)) + "-extended";
}

/// Keeps the end of a hidden field's name, which tells it from its neighbours.
static std::string abbreviate(StringRef name) {
  if (name.consume_front("remainder"))
    return "rem" + name.str();
  return name.substr(name.find('_') + 1).str();
}

/// Returns the kernel with an entry for each slot, where the metadata merges
/// them. The computed ones come last.
static kabi::object::Kernel withEachSlot(const KernelReport &report) {
  kabi::object::Kernel kernel = *report.kernel;
  const plan::Kernel *plan = report.storedPlan;
  if (!plan || plan->abi != plan::Abi::Precompute)
    return kernel;
  erase_if(kernel.args, [](const ArgumentEntry &e) { return !e.isHidden(); });
  auto add = [&](uint32_t offset, uint32_t size,
                 StringRef kind) -> ArgumentEntry & {
    ArgumentEntry &entry = kernel.args.emplace_back();
    entry.offset = offset;
    entry.size = size;
    entry.kind = kind;
    return entry;
  };
  for (const plan::Slot &slot : plan->slots) {
    bool isPointer =
        plan->arguments[slot.argument].kind == plan::ValueKind::Pointer;
    add(slot.offset, slot.size, isPointer ? "global_buffer" : "by_value")
        .extension = slot.extension;
  }
  for (const plan::ComputedSlot &slot : plan->computedSlots)
    add(slot.offset, slot.size, "computed");
  return kernel;
}

static void describeComputed(const plan::Kernel &plan, uint32_t index,
                             Span &span) {
  uint32_t step = plan.computedSlots[index].step;
  span.category = Span::Value;
  span.label = span.shortLabel = plan.steps[step].opcode == plan::Opcode::Guard
                                     ? "guard"
                                     : "step" + to_string(step);
  span.type = "i" + to_string(plan.steps[step].bits);
  span.remark = "= " + toPrintable(describeStep(plan, step));
}

Layout::Layout(const KernelReport &report) {
  kabi::object::Kernel kernel = withEachSlot(report);
  const plan::Kernel *plan = report.storedPlan;
  segmentSize = kernel.segmentSize;
  preloadBegin = 4 * kernel.descriptor.preloadOffset;
  preloadEnd = preloadBegin + 4 * kernel.descriptor.preloadLength;

  uint32_t explicitCount = 0;
  for (const ArgumentEntry &entry : kernel.args) {
    if (entry.kind == "hidden_none")
      continue;
    Span &span = spans.emplace_back();
    span.offset = entry.offset;
    span.size = entry.size;
    if (StringRef name = entry.kind; name.consume_front("hidden_")) {
      span.category = Span::Hidden;
      span.label = toPrintable(name);
      span.type = "hidden";
      span.shortLabel = toPrintable(abbreviate(name));
    } else if (plan && explicitCount >= plan->slots.size()) {
      describeComputed(*plan, explicitCount++ - plan->slots.size(), span);
    } else {
      describeArgument(entry, explicitCount++, plan, span);
    }
    if (entry.offset + entry.size > segmentSize)
      span.remark = "outside the segment";

    uint32_t begin = std::max(entry.offset, preloadBegin);
    uint32_t end = std::min(entry.offset + entry.size, preloadEnd);
    if (begin >= end)
      continue;
    unsigned base =
        *kernel.descriptor.getFirstSgpr(kabi::object::UserSgpr::Preload);
    std::string first = to_string(base + (begin - preloadBegin) / 4);
    std::string last = to_string(base + (end - 1 - preloadBegin) / 4);
    span.registers =
        first == last ? "s" + first : "s[" + first + ":" + last + "]";
    if (end - begin < entry.size && span.remark.empty())
      span.remark = "partly preloaded";
  }
  forEachGap(kernel, [&](uint32_t offset, uint32_t size) {
    spans.push_back({offset, size, Span::Padding, "padding", "", "", "", ""});
  });
  sort(spans, [](const Span &a, const Span &b) {
    return std::tie(a.offset, a.size, a.label) <
           std::tie(b.offset, b.size, b.label);
  });
}

std::vector<Row> Layout::getRows(uint32_t width) const {
  std::vector<Row> rows;
  uint32_t cursor = 0;
  for (const Span &span : spans) {
    uint32_t end = std::min(span.offset + span.size, segmentSize);
    while (cursor < end) {
      if (cursor % width == 0) {
        Row &row = rows.emplace_back();
        row.offset = cursor;
        if (cursor < preloadEnd) {
          row.preloadBegin =
              std::clamp(preloadBegin, cursor, cursor + width) - cursor;
          row.preloadEnd = std::min(preloadEnd - cursor, width);
        } else {
          row.repeats = std::max((end - cursor) / width, 1u);
        }
      }
      Row &row = rows.back();
      uint32_t size = std::min(end - cursor, width - cursor % width);
      row.cells.push_back({&span, size});
      cursor += row.cells.size() == 1 ? size * row.repeats : size;
    }
  }
  return rows;
}

std::string inspect::describeOrigin(const KernelReport &report) {
  std::string text = toPrintable(report.getTargetId()) + ", code object v" +
                     to_string(report.object->version) + ", wave" +
                     to_string(report.kernel->waveSize);
  if (report.storedPlan)
    text += ", abi " + std::string(plan::getName(report.storedPlan->abi));
  if (report.isTwin)
    text += ", twin";
  return text;
}
