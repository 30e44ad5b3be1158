#include "report/source_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

namespace warpsafe {
namespace {

using llvm::StringRef;

/// A line ends where it does for Clang: at LF, CRLF or a lone CR.
std::vector<StringRef> splitLines(StringRef text) {
  std::vector<StringRef> lines;
  while (!text.empty()) {
    lines.push_back(text.take_front(text.find_first_of("\r\n")));
    text = text.drop_front(lines.back().size());
    if (!text.consume_front("\r\n")) text = text.substr(1);
  }
  return lines;
}

}  // namespace

std::optional<SourceLine> SourceText::lineAt(const Location& at) {
  const auto [entry, fresh] = files_.try_emplace(at.file);
  File& file = entry->second;
  if (fresh) {
    if (auto buffer = llvm::MemoryBuffer::getFile(at.file)) {
      file.buffer = std::move(*buffer);
      file.lines = splitLines(file.buffer->getBuffer());
    }
  }
  if (at.line == 0 || at.line > file.lines.size()) return std::nullopt;
  const StringRef line = file.lines[at.line - 1];
  StringRef before = at.column > 0 ? line.take_front(at.column - 1) : line.take_while(llvm::isSpace);
  const StringRef rest = line.drop_front(before.size());
  before.consume_front("\xEF\xBB\xBF");
  StringRef token = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); });
  if (token.empty()) token = rest.take_while([](char c) { return StringRef("<>=!&|").contains(c); });
  if (token.empty()) token = rest.take_front();
  return SourceLine{before, token, rest.drop_front(token.size())};
}

std::string printable(StringRef text) {
  const std::string valid = llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  std::string shown;
  for (StringRef rest = valid; !rest.empty();) {
    const StringRef character = rest.take_front(llvm::getNumBytesForUTF8(rest.front()));
    rest = rest.drop_front(character.size());
    if (character == "\t")
      shown += "    ";
    else
      shown += llvm::sys::unicode::columnWidthUTF8(character) < 0 ? "\uFFFD" : character;
  }
  return shown;
}

}  // namespace warpsafe
