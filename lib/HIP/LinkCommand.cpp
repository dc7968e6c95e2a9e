//===- LinkCommand.cpp - Reading the arguments that clang gives lld -------===//

#include "kabi/HIP/Link.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace kabi::hip;

namespace {
class Parser {
public:
  explicit Parser(ArrayRef<const char *> words) : words(words) {}
  Expected<LinkCommand> run();

private:
  /// Takes the option `-name` or `--name` with its value, if that comes next.
  std::optional<StringRef> take(StringRef name, bool mayBeJoined = false);
  void addPluginOption(StringRef option);
  void addLLVMFlag(StringRef flag);
  void addKabiFlag(const std::string &flag);
  void addWord(StringRef word);
  void findLibraries();

  ArrayRef<const char *> words;
  LinkCommand command;
  bool isWholeArchive = false;
  SmallVector<StringRef> folders, libraries;
  /// By LLVM's flag, of which the last value holds.
  DenseMap<StringRef, bool> stopsPreloading;
};
} // namespace

std::optional<StringRef> Parser::take(StringRef name, bool mayBeJoined) {
  StringRef word = words.front();
  if (!(word.consume_front("-") &&
        (word.consume_front(name) ||
         (word.consume_front("-") && word.consume_front(name)))))
    return std::nullopt;
  if (word.empty() && words.size() > 1) {
    words.consume_front();
    return words.consume_front();
  }
  if (!word.consume_front("=") && !(mayBeJoined && words.front()[1] != '-'))
    return std::nullopt;
  words.consume_front();
  return word;
}

void Parser::addLLVMFlag(StringRef flag) {
  auto [name, value] = flag.ltrim('-').split('=');
  bool isOff = value == "0" || value == "false";
  // Clang asks for these on the host's behalf; a code object loads as a whole.
  if (name == "function-sections" || name == "data-sections")
    return;
  if (name == "mattr")
    command.features += (command.features.empty() ? "" : ",") + value.str();
  // The layout says what is preloaded, and the backend must add nothing to it.
  else if (name.starts_with("amdgpu-kernarg-preload"))
    stopsPreloading[name] = isOff;
  else
    command.llvmFlags.push_back(flag.str());
  // GlobalISel cannot preload.
  if (name == "global-isel")
    stopsPreloading[name] = !isOff;
}

void Parser::addPluginOption(StringRef option) {
  if (option.consume_front("mcpu="))
    command.chip = option;
  else if (option.starts_with("-"))
    addLLVMFlag(option);
  else if (option.size() == 2 && option[0] == 'O' && isDigit(option[1]))
    command.optLevel = option[1] - '0';
  else
    command.linkerFlags.push_back(("--plugin-opt=" + option).str());
}

/// A build may name the configuration file in both CXXFLAGS and LDFLAGS.
void Parser::addKabiFlag(const std::string &flag) {
  if (!is_contained(command.kabiFlags, flag))
    command.kabiFlags.push_back(flag);
}

void Parser::addWord(StringRef word) {
  file_magic magic = file_magic::unknown;
  if (!word.starts_with("-"))
    (void)identify_magic(word, magic);
  if (word.ends_with("whole-archive") && word.starts_with("-"))
    isWholeArchive = !word.contains("no-");
  else if (word.consume_front("--kabi-"))
    addKabiFlag(("--" + word).str());
  else if (magic == file_magic::archive)
    command.inputs.push_back({word.str(), isWholeArchive});
  else if (magic == file_magic::bitcode || magic == file_magic::elf_relocatable)
    command.inputs.push_back({word.str(), true});
  // What lld would keep are its files in a temporary folder.
  else if (word.ltrim('-') != "save-temps")
    command.linkerFlags.push_back(word.str());
}

void Parser::findLibraries() {
  for (StringRef name : libraries) {
    auto getPath = [&](StringRef folder) {
      return (folder + "/lib" + name + ".a").str();
    };
    auto *found = find_if(folders, [&](StringRef folder) {
      return sys::fs::exists(getPath(folder));
    });
    if (found == folders.end())
      command.linkerFlags.push_back(("-l" + name).str());
    else
      command.inputs.push_back({getPath(*found), false});
  }
}

Expected<LinkCommand> Parser::run() {
  while (!words.empty()) {
    if (std::optional<StringRef> path = take("o"))
      command.output = *path;
    else if (std::optional<StringRef> option = take("plugin-opt"))
      addPluginOption(*option);
    else if (std::optional<StringRef> flag = take("mllvm"))
      addLLVMFlag(*flag);
    else if (std::optional<StringRef> folder = take("L", /*mayBeJoined=*/true))
      folders.push_back(*folder);
    else if (std::optional<StringRef> name = take("l", /*mayBeJoined=*/true))
      libraries.push_back(*name);
    else if (!take("flavor"))
      addWord(words.consume_front());
  }
  findLibraries();
  command.mayPreload = !is_contained(stopsPreloading.values(), true);
  if (command.output.empty() || command.chip.empty())
    return createStringError(
        "expected the arguments of a link for an AMD GPU, with -o and "
        "-plugin-opt=mcpu=; kabi-link is for clang to call, given "
        "--config=<prefix>/share/kabi/MODE.cfg");
  return std::move(command);
}

Expected<LinkCommand> LinkCommand::parse(ArrayRef<const char *> words) {
  BumpPtrAllocator allocator;
  SmallVector<const char *> expanded(words);
  if (Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                        .expandResponseFiles(expanded))
    return error;
  return Parser(expanded).run();
}
