#include "frontend/include_prefix.h"

#include <llvm/ADT/STLExtras.h>

#include "frontend/raw_lexer.h"

namespace warpsafe {

IncludePrefix includePrefixOf(llvm::StringRef text) {
  IncludePrefix best;
  IncludePrefix sofar;
  int depth = 0;
  bool newInclude = false;
  RawLexer lexer(text);
  for (RawLexer::Token token = lexer.next(); token.text == "#";) {
    std::vector<llvm::StringRef> words;
    std::string line = "#";
    for (token = lexer.next(); !token.text.empty() && !token.startsLine; token = lexer.next()) {
      line += (token.followsSpace && !words.empty() ? " " : "") + token.text.str();
      words.push_back(token.text);
    }
    const llvm::StringRef name = words.empty() ? "" : words.front();
    const bool opens = llvm::is_contained({"if", "ifdef", "ifndef"}, name);
    // A longer macro stays in the file, where a repair can find its text.
    const bool simple = llvm::is_contained({"include", "undef", "elif", "else", "endif"}, name) ||
                        (name == "define" && words.size() <= 3) ||
                        (depth > 0 && llvm::is_contained({"error", "warning"}, name)) ||
                        (name == "pragma" && line != "#pragma once" && !llvm::is_contained(words, "system_header"));
    // To this lexer, `//` in `<a//b.h>` opens a comment.
    const bool angled = name == "include" && words.size() > 1 && words[1] == "<";
    if ((!opens && !simple) || (angled && words.back() != ">") || llvm::is_contained(words, "__LINE__")) break;

    depth += opens - (name == "endif");
    newInclude |= name == "include";
    sofar.directives += line + "\n";
    sofar.size = token.text.begin() - text.begin();
    sofar.usesFolder |= (name == "include" && !angled) || llvm::is_contained(words, "__has_include");
    if (depth == 0 && std::exchange(newInclude, false)) best = sofar;
  }
  return best;
}

}  // namespace warpsafe
