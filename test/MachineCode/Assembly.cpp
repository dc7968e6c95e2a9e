//===- Assembly.cpp - Take a disassembled instruction apart ---------------===//

#include "Assembly.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::machine_code;

static bool parseRegisters(StringRef text, Operand &result) {
  static constexpr std::pair<StringLiteral, unsigned> pairs[] = {
      {"vcc", Vcc}, {"exec", Exec}, {"flat_scratch", FlatScratch}};
  static constexpr std::pair<StringLiteral, unsigned> files[] = {
      {"s", 0}, {"v", Vgpr}, {"a", Agpr}, {"ttmp", Ttmp}, {"m", M0}};
  for (auto [name, first] : pairs) {
    if (!text.consume_front(name))
      continue;
    result.first = first + (text == "_hi");
    result.count = text.empty() ? 2 : 1;
    return is_contained({"", "_lo", "_hi"}, text);
  }
  if (text.ends_with(".l") || text.ends_with(".h")) {
    result.shift = text.back() == 'h' ? 16 : 0;
    result.width = 16;
    text = text.drop_back(2);
  }
  for (auto [prefix, base] : files) {
    if (!text.consume_front(prefix))
      continue;
    auto [from, to] = text.trim("[]").split(':');
    unsigned first, last;
    if (!to_integer(from, first) || !to_integer(to.empty() ? from : to, last))
      return false;
    result.first = base + first;
    result.count = last - first + 1;
    return true;
  }
  return false;
}

Operand machine_code::parseOperand(StringRef text) {
  Operand result;
  if (text.consume_front("neg("))
    result.isNegated = text.consume_back(")");
  else if (text.size() > 1 && !isDigit(text[1]))
    result.isNegated = text.consume_front("-");
  result.isAbsolute = text.consume_front("|") && text.consume_back("|");
  result.isSigned = text.consume_front("sext(");
  if (result.isSigned || text.consume_front("lit(") ||
      text.consume_front("lit64("))
    text.consume_back(")");
  result.text = text;
  if (auto base = StringSwitch<std::optional<int64_t>>(text)
                      .Case("src_shared_base", sharedAperture)
                      .Cases({"src_private_base", "src_flat_scratch_base_lo"},
                             privateAperture)
                      .Case("src_flat_scratch_base_hi", privateAperture >> 32)
                      .Default(std::nullopt)) {
    result.kind = Operand::Integer;
    result.integer = *base;
    return result;
  }
  if (uint64_t magnitude; to_integer(text.ltrim('-'), magnitude)) {
    result.kind = Operand::Integer;
    result.integer = text.starts_with("-") ? -magnitude : magnitude;
  } else if (parseRegisters(text, result)) {
    result.kind = Operand::Registers;
  } else if (text == "off" || text == "null") {
    result.kind = Operand::None;
  } else if (to_float(text, result.real)) {
    result.kind = Operand::Float;
  }
  return result;
}

/// Applies an SDWA selection such as "BYTE_2".
static void select(Operand &operand, StringRef part) {
  if (part == "DWORD")
    return;
  operand.width = part.starts_with("BYTE") ? 8 : 16;
  operand.shift = operand.width * (part.back() - '0');
}

Instruction machine_code::parseInstruction(StringRef text) {
  Instruction result;
  std::tie(result.mnemonic, text) = getToken(text);
  for (StringRef suffix : {"_e32", "_e64", "_sdwa"})
    result.mnemonic.consume_back(suffix);

  for (bool hasMore = !text.trim().empty(); hasMore;) {
    StringRef token;
    std::tie(token, text) = getToken(text);
    hasMore = token.consume_back(",");
    result.operands.push_back(parseOperand(token));
  }

  SmallVector<StringRef, 4> tokens;
  SplitString(text, tokens);
  // A carry or a condition can stand between the result and the sources.
  unsigned firstSource = result.mnemonic.contains("_co_") ? 2 : 1;
  for (StringRef token : tokens) {
    auto [name, value] = token.split(':');
    if (name == "dst_sel")
      select(result.operands[0], value);
    else if (name == "src0_sel" || name == "src1_sel")
      select(result.operands[firstSource + name[3] - '0'], value);
    else
      result.modifiers.emplace_back(name, value);
  }
  return result;
}

std::optional<StringRef> Instruction::getModifier(StringRef name) const {
  for (auto [key, value] : modifiers)
    if (key == name)
      return value;
  return std::nullopt;
}

int64_t Instruction::getNumber(StringRef name) const {
  return parseOperand(getModifier(name).value_or("0")).integer;
}
