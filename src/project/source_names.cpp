#include "project/source_names.h"

#include <llvm/ADT/StringExtras.h>

#include <deque>

#include "frontend/raw_lexer.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

bool isName(StringRef token) {
  return !token.empty() && (llvm::isAlpha(token[0]) || token[0] == '_' || token[0] == kPasted) && token.back() != '"' &&
         token.back() != '\'';
}

bool isAny(StringRef token, std::initializer_list<StringRef> choices) { return llvm::is_contained(choices, token); }
bool isBasicType(StringRef token) {
  return isAny(token, {"void", "bool", "char", "int", "long", "unsigned", "float", "double", "size_t", "cudaError_t"});
}
bool opens(StringRef token) { return token.size() == 1 && StringRef("({[").contains(token[0]); }
bool closes(StringRef token) { return token.size() == 1 && StringRef(")}]").contains(token[0]); }
bool beginsScope(StringRef token) { return isAny(token, {"namespace", "struct", "class", "union", "enum"}); }

/// Tells declarations from uses by the brackets alone: a name is being declared only outside all brackets but those of
/// namespaces and classes. What it misreads then counts as a use.
class Reader {
 public:
  SourceNames read(StringRef text) {
    tokenize(text);
    for (at_ = 0; at_ < tokens_.size(); ++at_) {
      if (token().starts_with('#')) {
        followCondition();
      } else if (state_.depth > 0) {
        readInBrackets();
      } else {
        readDeclaration();
      }
    }
    names_.used.insert("operator");  // An operator is used without its name.
    return std::move(names_);
  }

 private:
  struct Scope {
    StringRef name;
    bool isClass = false;
    bool isPrivate = false;  ///< It lies in an unnamed namespace.
  };

  struct Declaration {
    bool isExtern = false;
    bool isStatic = false;
    bool isInline = false;
    bool isAlias = false;
    bool inInitializer = false;
    bool inMacroCall = false;
    StringRef scopeKeyword;
    StringRef scopeName;
    std::vector<std::string> functions;  ///< Attributes look like functions too.
  };

  struct State {
    std::vector<Scope> scopes{Scope()};
    Declaration declaration;
    unsigned depth = 0;
  };

  StringRef token(int distance = 0) const { return at_ + distance < tokens_.size() ? tokens_[at_ + distance] : ""; }

  /// Leaves of each directive only `#if`, `#else` or `#endif`. A macro's text is read as if it stood in brackets.
  void tokenize(StringRef text) {
    RawLexer lexer(text);
    std::vector<StringRef> code;
    for (RawLexer::Token next = lexer.next(); !next.text.empty();) {
      if (next.text != "#" || !next.startsLine) {
        code.push_back(next.text);
        next = lexer.next();
        continue;
      }
      tokens_.clear();
      for (next = lexer.next(); !next.text.empty() && !next.startsLine; next = lexer.next())
        tokens_.push_back(next.text);
      at_ = 0;
      if (token().starts_with("if")) code.emplace_back("#if");
      if (token().starts_with("el")) code.emplace_back("#else");
      if (token() == "endif") code.emplace_back("#endif");
      if (token() == "include" && tokens_.size() > 1) {
        names_.includes.push_back(
            StringRef(token(1).begin(), tokens_.back().end() - token(1).begin()).trim("<>\"").str());
      } else if (token() == "define") {
        joinPastedNames();
        for (at_ = 2; at_ < tokens_.size(); ++at_) readUse();
      }
    }
    tokens_ = std::move(code);
  }

  /// In the definition of a macro, turns `launch_##T` into one name that ends in `kPasted`, and likewise at the front.
  void joinPastedNames() {
    const auto parameters = llvm::ArrayRef(tokens_).take_until([](StringRef word) { return word == ")"; });
    const auto isFixed = [&](StringRef word) { return word.size() > 1 && !llvm::is_contained(parameters, word); };
    std::vector<StringRef> joined;
    for (at_ = 0; at_ < tokens_.size(); ++at_) {
      const StringRef first = token();
      while (isName(first) && token(1) == "##") at_ += 2;
      const StringRef last = token();
      if (first.data() != last.data() && (isFixed(first) || isFixed(last))) {
        joined.emplace_back(pasted_.emplace_back(isFixed(first) ? first.str() + kPasted : kPasted + last.str()));
      } else {
        joined.push_back(first);
      }
    }
    tokens_ = std::move(joined);
  }

  /// The arms of a condition may each open the same bracket.
  void followCondition() {
    if (token() == "#if") conditions_.push_back(state_);
    if (token() == "#else" && !conditions_.empty()) state_ = conditions_.back();
    if (token() == "#endif" && !conditions_.empty()) conditions_.pop_back();
  }

  void readInBrackets() {
    if (opens(token())) ++state_.depth;
    if (closes(token()) && --state_.depth == 0) {
      state_.declaration.inMacroCall = false;
      if (token() == "}") endDeclaration(names_.defined);
    }
    if (state_.declaration.inMacroCall && isName(token())) names_.declared.insert(token());
    const bool namesPointer = state_.depth == 1 && token(-2) == "(" && token(-1) == "*" && isName(token());
    if (namesPointer && state_.declaration.isExtern) names_.declared.insert(token());
    readUse();
  }

  /// A function's body, or a macro, may hold declarations too.
  void readUse() {
    if (!isName(token())) return;
    names_.used.insert(token());
    const bool takesType = isName(token(-1)) && (token(2) == "const" || (isBasicType(token(2)) && token(3) != "("));
    if (token(1) == "(" && token() != "sizeof" && (isBasicType(token(-1)) || takesType))
      names_.declared.insert(token());
    if (token() != "extern" || token(1) == "__shared__" || token(-1) == "__shared__") return;
    for (int ahead = 1; !isAny(token(ahead), {"", ";", "{"}); ++ahead) {
      if (isName(token(ahead)) && isAny(token(ahead + 1), {"", ";", ",", "[", "("}))
        names_.declared.insert(token(ahead));
    }
  }

  void readDeclaration() {
    Declaration& declaration = state_.declaration;
    const StringRef word = token();
    if (word == "template" && token(1) == "<") {
      skipTemplateParameters();
    } else if (word == "operator") {
      while (!isAny(token(1), {"(", ""})) ++at_;
      const StringRef owner = ownerAt(word);
      declaration.functions.push_back(((owner.empty() ? word : owner) + " operator").str());
    } else if (isName(word)) {
      readName();
    } else if (word == "{" && opensScope()) {
      const Scope& outer = state_.scopes.back();
      const bool isClass = !isAny(declaration.scopeKeyword, {"", "namespace"});
      const bool isUnnamed = declaration.scopeKeyword == "namespace" && declaration.scopeName.empty();
      state_.scopes.push_back({declaration.scopeKeyword.empty() ? outer.name : declaration.scopeName, isClass,
                               outer.isPrivate || isUnnamed});
      declaration = {};
    } else if (opens(word)) {
      state_.depth = 1;
    } else if (word == "}") {
      if (state_.scopes.size() > 1) state_.scopes.pop_back();
      declaration = {};
    } else if (word == ";") {
      endDeclaration(names_.declared);
    } else if (word == "=" || word == "," || (word == ":" && !declaration.functions.empty())) {
      if (word == "=") declaration.functions.clear();  // It is pure, defaulted or deleted.
      declaration.inInitializer = word != "," || (declaration.inInitializer && !declaration.functions.empty());
    }
  }

  void readName() {
    Declaration& declaration = state_.declaration;
    const StringRef word = token();
    declaration.isExtern |= word == "extern";
    declaration.isStatic |= word == "static";
    declaration.isInline |= word == "inline";
    declaration.isAlias |= isAny(word, {"typedef", "using", "constexpr", "__shared__"});
    if (beginsScope(word)) declaration.scopeKeyword = word;
    if (beginsScope(token(-1)) || (declaration.scopeKeyword == "namespace" && token(-1) == "::")) {
      declaration.scopeName = word;
    } else if (declaration.inInitializer) {
      names_.used.insert(word);
    } else if (token(1) == "(" && llvm::none_of(word, llvm::isLower) && isAny(token(-1), {"", ";", "}", "{", ")"})) {
      declaration.inMacroCall = true;  // It may declare or define any of its arguments.
    } else if (token(1) == "(" && !(!token(2).empty() && llvm::isDigit(token(2)[0]))) {
      declaration.functions.push_back((word + " " + ownerAt(word) + parameterTypes()).str());
    } else if (declaration.functions.empty() && isAny(token(1), {"=", ";", ",", "[", "{", "("}) &&
               !word.starts_with("__") && !(token(1) == "{" && opensScope())) {
      addVariable(word);
    } else {
      names_.used.insert(word);
    }
  }

  void addVariable(StringRef name) {
    if (isPrivate() || state_.declaration.isAlias) return;
    const Declaration& declaration = state_.declaration;
    const bool isMember = state_.scopes.back().isClass;
    if (isMember && !declaration.isStatic) return;
    // Every file that sees an inline variable shares it.
    const bool isShared = isMember || declaration.isInline || (declaration.isExtern && token(1) != "=");
    const StringRef owner = ownerAt(name);
    (isShared ? names_.declared : names_.defined).insert(owner.empty() ? name.str() : (name + " " + owner).str());
  }

  void endDeclaration(llvm::StringSet<>& symbols) {
    for (const std::string& function : state_.declaration.functions) {
      if (!isPrivate() && !state_.declaration.isAlias) symbols.insert(function);
      if (&symbols == &names_.defined && nameOfSymbol(function) == "main" && state_.scopes.back().name.empty()) {
        names_.main =
            std::max(names_.main, conditions_.empty() ? SourceNames::Main::Always : SourceNames::Main::UnderCondition);
      }
    }
    state_.declaration = {};
  }

  bool isPrivate() const {
    return state_.scopes.back().isPrivate || (state_.declaration.isStatic && !state_.scopes.back().isClass);
  }

  bool opensScope() const {
    const Declaration& declaration = state_.declaration;
    if (declaration.inInitializer) return false;
    // What looks like a function in the head of a class is an attribute, and its `)` does not come last.
    const bool endsFunction = !declaration.functions.empty() && isAny(token(-1), {")", "const", "noexcept"});
    return declaration.scopeKeyword.empty() ? declaration.isExtern && token(-1).ends_with('"') : !endsFunction;
  }

  /// The class or namespace of the declaration in which `name` is the latest token of that text.
  StringRef ownerAt(StringRef name) const {
    int back = 0;
    while (token(back).data() != name.data()) --back;
    back -= token(back - 1) == "~" ? 2 : 1;
    if (token(back--) != "::") return state_.scopes.back().name;
    if (token(back) == ">") {
      while (!isAny(token(back--), {"<", ""})) {
      }
    }
    return token(back);
  }

  /// The first word of each parameter's type, which a declaration and its definition nearly always spell alike.
  std::string parameterTypes() const {
    std::string types;
    bool wantsWord = true;
    for (int ahead = 2, depth = 1; depth > 0 && !token(ahead).empty(); ++ahead) {
      const StringRef word = token(ahead);
      depth += opens(word) - closes(word);
      wantsWord |= depth == 1 && word == ",";
      const bool isQualifier = isAny(word, {"const", "volatile", "struct", "enum", "std", "void", "__grid_constant__"});
      if (depth == 1 && isName(word) && !isQualifier && std::exchange(wantsWord, false)) types += " " + word.str();
      if (word == "void") wantsWord = false;
    }
    return types;
  }

  void skipTemplateParameters() {
    int depth = 0;
    do {
      ++at_;
      readUse();
      depth += (token() == "<") - (token() == ">") - 2 * (token() == ">>");
    } while (depth > 0 && !isAny(token(1), {"", ";", "{"}));
  }

  SourceNames names_;
  std::vector<StringRef> tokens_;
  std::deque<std::string> pasted_;
  size_t at_ = 0;
  State state_;
  std::vector<State> conditions_;  ///< The state at each `#if` that is open.
};

}  // namespace

SourceNames readSourceNames(StringRef text) { return Reader().read(text); }

}  // namespace warpsafe
