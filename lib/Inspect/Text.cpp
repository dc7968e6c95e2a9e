//===- Text.cpp - Show a report in a terminal -----------------------------===//

#include "kabi/Inspect/Print.h"

#include "ByteMap.h"
#include "Diff.h"
#include "Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;
using std::to_string;

static size_t getWidth(StringRef text) {
  int width = sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

namespace {
/// Aligns columns. `alignments` has an 'l' or an 'r' for each.
class Table {
public:
  explicit Table(std::string alignments)
      : alignments(std::move(alignments)), widths(this->alignments.size()) {}

  void addRow(std::vector<std::string> cells) {
    while (!cells.empty() && cells.back().empty())
      cells.pop_back();
    // One long name must not push every row's later columns out of sight.
    constexpr size_t maxWidth = 40;
    for (auto [width, cell] : zip(widths, cells))
      width = std::max(width, getWidth(StringRef(cell).take_front(maxWidth)));
    rows.push_back(std::move(cells));
  }

  void print(raw_ostream &os) const {
    for (const std::vector<std::string> &row : rows) {
      for (auto [i, cell] : enumerate(row)) {
        if (!widths[i])
          continue;
        bool isRight = alignments[i] == 'r';
        size_t gap = isRight || i + 1 < row.size()
                         ? widths[i] - std::min(widths[i], getWidth(cell))
                         : 0;
        os.indent(2 + (isRight ? gap : 0)) << cell;
        os.indent(isRight ? 0 : gap);
      }
      os << '\n';
    }
  }

private:
  std::string alignments;
  std::vector<size_t> widths;
  std::vector<std::vector<std::string>> rows;
};
} // namespace

static constexpr uint32_t bytesPerRow = 16, columnsPerByte = 4;

/// Returns the longest start of `label` that is at most `width` columns wide.
static StringRef fit(StringRef label, size_t width) {
  size_t size = std::min(label.size(), 4 * width);
  auto splitsCharacter = [&] {
    return size < label.size() && (label[size] & 0xc0) == 0x80;
  };
  while (size &&
         (splitsCharacter() || getWidth(label.take_front(size)) > width))
    --size;
  return label.take_front(size);
}

static void printByteMap(const Layout &layout, raw_ostream &os) {
  for (const Row &row : layout.getRows(bytesPerRow)) {
    os << format_decimal(row.offset, 8) << "  ";
    uint32_t column = 0;
    for (const Cell &cell : row.cells) {
      uint32_t end = column + cell.size * columnsPerByte;
      if (cell.span->category == Span::Padding) {
        os << std::string(end - std::exchange(column, end), '.');
        continue;
      }
      StringRef label = fit(cell.getLabel(), end - column - 2);
      os << '[' << label;
      for (column += 1 + getWidth(label); column + 1 < end; ++column) {
        uint32_t byte = column / columnsPerByte;
        os << (byte >= row.preloadBegin && byte < row.preloadEnd ? '=' : ' ');
      }
      os << ']';
      column = end;
    }
    if (row.repeats > 1)
      os << " x" << row.repeats;
    os << '\n';
  }
}

static void printHeading(const KernelReport &report, raw_ostream &os) {
  os << toPrintable(report.displayName) << '\n';
  if (report.kernel->name != report.displayName)
    os << "  symbol " << toPrintable(report.kernel->name) << '\n';
  os << "  " << describeOrigin(report) << '\n';
}

void inspect::printText(const KernelReport &report, raw_ostream &os) {
  printHeading(report, os);
  for (Figure::Group group :
       {Figure::Segment, Figure::Code, Figure::Resources}) {
    ListSeparator comma;
    os << "  ";
    for (const Figure &figure : getFigures())
      if (Figure::Value value; figure.group == group &&
                               (value = figure.get(report)) &&
                               (*value || !figure.heading.empty()))
        os << comma << figure.label << ' ' << *value;
    os << '\n';
  }
  for (const std::string &remark : getRemarks(report))
    os << "  " << remark << '\n';

  Layout layout(report);
  if (layout.getSpans().empty())
    return;
  Table table("rrllll");
  table.addRow({"offset", "size", "preloaded", "content", "type"});
  for (const Span &span : layout.getSpans())
    table.addRow({to_string(span.offset), to_string(span.size), span.registers,
                  span.label, span.type, span.remark});
  table.print(os << '\n');
  printByteMap(layout, os << '\n');
}

void inspect::printText(const Report &report, raw_ostream &os) {
  if (report.getKernels().empty())
    os << "0 kernels\n";
  interleave(
      report.getKernels(), os,
      [&](const KernelReport &kernel) { printText(kernel, os); }, "\n");
}

void inspect::printSummary(const Report &report, raw_ostream &os) {
  auto figures = make_filter_range(
      getFigures(), [](const Figure &f) { return !f.heading.empty(); });
  std::vector<std::string> cells;
  for (const Figure &figure : figures)
    cells.push_back(figure.heading.str());
  Table table(std::string(cells.size(), 'r') + "ll");
  cells.insert(cells.end(), {"target", "kernel"});
  table.addRow(std::exchange(cells, {}));
  std::vector<std::string> names =
      getRowNames(to_vector(make_pointer_range(report.getKernels())));
  for (auto [kernel, name] : zip_equal(report.getKernels(), names)) {
    for (const Figure &figure : figures)
      cells.push_back(toText(figure.get(kernel)));
    cells.push_back(toPrintable(kernel.getTargetId()));
    cells.push_back(name);
    table.addRow(std::exchange(cells, {}));
  }
  table.print(os);

  Table totals("lr");
  for (const Total &total : getTotals(report))
    if (total.value)
      totals.addRow({total.label.str(), toText(total.value)});
  totals.print(os << '\n'
                  << countOf(report.getKernels().size(), "kernel") << '\n');
}

static void printLargestChanges(ArrayRef<Diff::Pair> changed, raw_ostream &os) {
  constexpr size_t maxRows = 10;
  std::vector<std::string> names = getRowNames(changed);
  changed = changed.take_front(maxRows);
  std::vector<Figure> costs = getCosts();
  erase_if(costs, [&](const Figure &figure) {
    return all_of(changed, [&](const Diff::Pair &pair) {
      return figure.get(*pair.before) == figure.get(*pair.after);
    });
  });
  std::vector<std::string> cells;
  cells.reserve(costs.size());
  for (const Figure &figure : costs)
    cells.push_back(figure.heading.str());
  Table table(std::string(cells.size(), 'r') + "ll");
  cells.insert(cells.end(), {"target", "kernel"});
  table.addRow(std::exchange(cells, {}));
  for (auto [pair, name] : zip_first(changed, names)) {
    for (const Figure &figure : costs) {
      Figure::Value before = figure.get(*pair.before);
      Figure::Value after = figure.get(*pair.after);
      cells.push_back((before == after ? "" : toText(before) + " -> ") +
                      toText(after));
    }
    cells.insert(cells.end(), {toPrintable(pair.after->getTargetId()), name});
    table.addRow(std::exchange(cells, {}));
  }
  table.print(os << "\nchanged most\n");
}

static void printChange(const Diff::Pair &pair, raw_ostream &os) {
  const KernelReport &before = *pair.before, &after = *pair.after;
  os << '\n' << toPrintable(after.displayName);
  if (pair.copies > 1)
    os << "\n  in " << pair.copies << " code objects";
  os << "\n  " << describeOrigin(before);
  if (describeOrigin(before) != describeOrigin(after))
    os << " -> " << describeOrigin(after);
  Table table("lrlr");
  for (const Figure &figure : getFigures())
    if (figure.get(before) != figure.get(after))
      table.addRow({figure.label.str(), toText(figure.get(before)), "->",
                    toText(figure.get(after))});
  table.print(os << '\n');
  for (auto [sign, has, lacks] :
       {std::tuple('-', &before, &after), std::tuple('+', &after, &before)})
    for (const std::string &remark : getRemarks(*has))
      if (!is_contained(getRemarks(*lacks), remark))
        os << "  " << sign << ' ' << remark << '\n';
  if (!haveSameLayout(before, after)) {
    printByteMap(Layout(before), os << "  before\n");
    printByteMap(Layout(after), os << "  after\n");
  }
}

void inspect::printTextDiff(const Report &before, const Report &after,
                            raw_ostream &os) {
  Diff diff(before, after);
  Table table("lrlr");
  for (auto [old, now] : zip_equal(diff.totalsBefore, diff.totalsAfter))
    if (old.value || now.value)
      table.addRow(
          {old.label.str(), toText(old.value), "->", toText(now.value)});
  table.print(os << diff.describe() << '\n');
  if (diff.changed.size() > 1)
    printLargestChanges(diff.changed, os);
  for (const Diff::Pair &pair : diff.changed)
    printChange(pair, os);

  if (!diff.removed.empty() || !diff.added.empty())
    os << '\n';
  for (auto [verb, kernels] :
       {std::pair("removed", &diff.removed), std::pair("added", &diff.added)})
    for (const KernelReport *kernel : *kernels)
      os << verb << " (" << toPrintable(kernel->getTargetId())
         << "): " << toPrintable(kernel->displayName) << '\n';
}
