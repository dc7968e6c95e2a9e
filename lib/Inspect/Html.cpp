//===- Html.cpp - Show a report as a page ---------------------------------===//
//
// A plain report is drawn as a diff of each kernel with itself.
//
//===----------------------------------------------------------------------===//

#include "kabi/Inspect/Print.h"

#include "ByteMap.h"
#include "Diff.h"
#include "HtmlAssets.h"
#include "Names.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::inspect;

/// The style sheet has this many columns.
static constexpr uint32_t bytesPerRow = 32;

static std::string escape(StringRef text) {
  std::string result;
  raw_string_ostream os(result);
  printHTMLEscaped(toPrintable(text), os);
  return result;
}

static void printValue(Figure::Value before, Figure::Value after,
                       Figure::Goal goal, raw_ostream &os) {
  if (before == after) {
    os << toText(after);
    return;
  }
  os << toText(before) << " &rarr; <span";
  if (before && after && goal != Figure::Neither)
    os << ((after < before) == (goal == Figure::Lower) ? " class=better"
                                                       : " class=worse");
  os << '>' << toText(after) << "</span>";
}

static void printTile(StringRef label, Figure::Value before,
                      Figure::Value after, Figure::Goal goal, raw_ostream &os) {
  printValue(before, after, goal, os << "<div><dt>" << label << "</dt><dd>");
  os << "</dd></div>";
}

static void printLegend(raw_ostream &os) {
  os << "<div class=legend><span><i class=pointer></i>pointer</span>"
        "<span><i class=value></i>value</span>"
        "<span><i class=implicit></i>hidden field</span>"
        "<span><i class=padding></i>padding</span>"
        "<span><i class=preload></i>preloaded into SGPRs</span></div>\n";
}

static void printCell(const Cell &cell, const Row &row, raw_ostream &os) {
  // Pages that embed a fragment often hide the class "hidden".
  static constexpr const char *classes[] = {"pointer", "value", "implicit",
                                            "padding"};
  const Span &span = *cell.span;
  os << "<span class=" << classes[span.category] << " style=\"grid-column:span "
     << cell.size << "\" title=\"" << escape(span.label) << ": "
     << countOf(span.size, "byte") << " at " << span.offset;
  for (const std::string &detail : {span.type, span.registers, span.remark})
    if (!detail.empty())
      os << ", " << escape(detail);
  os << "\">";
  if (span.category != Span::Padding || row.repeats > 1)
    os << escape(cell.getLabel());
  if (row.repeats > 1)
    os << ", to byte " << row.offset + row.repeats * bytesPerRow - 1;
  os << "</span>";
}

static void printLayout(const KernelReport &report, raw_ostream &os) {
  Layout layout(report);
  if (layout.getSpans().empty()) {
    os << "<p class=dim>The segment is empty.</p>\n";
    return;
  }
  os << "<div class=scroll><div class=map><div class=\"row ruler\"><b></b>";
  for (uint32_t byte = 0; byte < bytesPerRow; byte += 4)
    os << "<span>+" << byte << "</span>";
  os << "</div>\n";
  for (const Row &row : layout.getRows(bytesPerRow)) {
    os << (row.repeats > 1 ? "<div class=\"row many\">" : "<div class=row>")
       << "<b>" << row.offset << "</b>";
    for (const Cell &cell : row.cells)
      printCell(cell, row, os);
    // Grid lines count from 1, and the offset takes the first column.
    if (row.preloadBegin < row.preloadEnd)
      os << "<i class=preload style=\"grid-column:" << row.preloadBegin + 2
         << '/' << row.preloadEnd + 2 << "\"></i>";
    os << "</div>\n";
  }
  os << "</div></div>\n<details><summary>Layout table</summary>"
        "<div class=scroll><table><tr><th>offset<th>size"
        "<th class=text>preloaded<th class=text>content<th "
        "class=text>type<th>\n";
  for (const Span &span : layout.getSpans()) {
    os << "<tr><td>" << span.offset << "<td>" << span.size;
    for (const std::string &text :
         {span.registers, span.label, span.type, span.remark})
      os << "<td class=text>" << escape(text);
    os << '\n';
  }
  os << "</table></div></details>\n";
}

static void printState(const KernelReport &report, raw_ostream &os) {
  os << "<p class=dim>" << escape(describeOrigin(report)) << '.';
  for (const std::string &remark : getRemarks(report))
    os << ' ' << remark;
  printLayout(report, os << "</p>\n");
}

static void printKernel(const Diff::Pair &pair, raw_ostream &os) {
  os << "<h2 title=\"" << escape(pair.after->kernel->name) << "\">"
     << escape(pair.after->displayName) << "</h2>\n<dl>";
  for (const Figure &figure : getFigures()) {
    Figure::Value before = figure.get(*pair.before);
    Figure::Value after = figure.get(*pair.after);
    if (before.value_or(0) || after.value_or(0) ||
        (after && !figure.heading.empty()))
      printTile(figure.label, before, after, figure.goal, os);
  }
  os << "</dl>\n";
  if (pair.before != pair.after) {
    printState(*pair.before, os << "<h3>Before</h3>");
    os << "<h3>After</h3>";
  }
  printState(*pair.after, os);
}

static void printHead(StringRef title, StringRef subtitle,
                      ArrayRef<Total> before, ArrayRef<Total> after,
                      raw_ostream &os) {
  os << "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>"
        "<meta name=viewport content=\"width=device-width,initial-scale=1\">"
        "<title>"
     << escape(title) << "</title><style>" << kernelStyle << pageStyle
     << "</style></head>\n<body class=kabi><header><h1>" << escape(title)
     << "</h1><p class=dim>" << subtitle
     << ". All figures are static, read from the code.</p>\n<dl>";
  for (auto [old, now] : zip_equal(before, after))
    if (old.value || now.value)
      printTile(old.label, old.value, now.value, old.goal, os);
  os << "</dl></header>\n";
}

static void printIndex(ArrayRef<Diff::Pair> pairs, raw_ostream &os) {
  os << "<input type=search aria-label=Filter "
        "placeholder=\"Filter by kernel or target\">\n"
        "<div id=index><table><thead><tr><th class=text><button>kernel</button>"
        "<th class=text><button>target</button>";
  for (const Figure &figure : getFigures())
    if (!figure.heading.empty())
      os << "<th title=\"" << figure.label << "\"><button>" << figure.heading
         << "</button>";
  os << "</thead><tbody>\n";
  for (auto [index, pair, name] : enumerate(pairs, getRowNames(pairs))) {
    os << "<tr><td class=text><a href=\"#k" << index << "\" title=\""
       << escape(pair.after->displayName) << "\">" << escape(name)
       << "</a><td class=text>" << escape(pair.after->getTargetId());
    for (const Figure &figure : getFigures())
      if (!figure.heading.empty())
        printValue(figure.get(*pair.before), figure.get(*pair.after),
                   figure.goal, os << "<td>");
    os << "</tr>\n";
  }
  os << "</tbody></table></div>\n";
}

static void printBody(ArrayRef<Diff::Pair> pairs, raw_ostream &os) {
  printIndex(pairs, os);
  printLegend(os);
  for (auto [index, pair] : enumerate(pairs)) {
    printKernel(pair, os << "<section id=k" << index << '>');
    os << "</section>\n";
  }
  os << "<script>" << pageScript << "</script></body></html>\n";
}

void inspect::printHtml(const Report &report, raw_ostream &os) {
  std::vector<Diff::Pair> pairs;
  for (const KernelReport &kernel : report.getKernels())
    pairs.push_back({&kernel, &kernel});
  std::vector<Total> totals = getTotals(report);
  printHead(report.getFileName(), countOf(pairs.size(), "kernel"), totals,
            totals, os);
  printBody(pairs, os);
}

void inspect::printHtmlDiff(const Report &before, const Report &after,
                            raw_ostream &os) {
  Diff diff(before, after);
  printHead((before.getFileName() + " \u2192 " + after.getFileName()).str(),
            diff.describe(), diff.totalsBefore, diff.totalsAfter, os);
  for (auto [verb, kernels] :
       {std::pair("Removed", &diff.removed), std::pair("Added", &diff.added)}) {
    if (kernels->empty())
      continue;
    os << "<details><summary>" << verb << " kernels</summary>\n";
    for (const KernelReport *kernel : *kernels)
      os << "<p>" << escape(kernel->displayName) << " <span class=dim>"
         << escape(kernel->getTargetId()) << "</span></p>\n";
    os << "</details>\n";
  }
  printBody(diff.changed, os);
}

void inspect::printHtmlFragment(const KernelReport &kernel, raw_ostream &os) {
  os << "<div class=kabi><style>" << kernelStyle << "</style><section>";
  printKernel({&kernel, &kernel}, os);
  printLegend(os);
  os << "</section></div>\n";
}
