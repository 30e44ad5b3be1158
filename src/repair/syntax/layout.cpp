#include "repair/syntax/layout.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "report/lines.h"

namespace warpsafe::repair {
namespace {

using llvm::StringRef;

constexpr size_t kShortLine = 80;

StringRef sourceOf(const Node& node) { return node.function->file->text; }
std::string lineEndOf(const Node& node) {
  StringRef rest = sourceOf(node).substr(node.begin);
  const StringRef line = takeLine(rest);
  return line.ends_with("\r\n") ? "\r\n" : line.ends_with("\r") ? "\r" : "\n";
}
bool isBlank(char c) { return c == ' ' || c == '\t'; }
StringRef lineBefore(StringRef text, unsigned offset) {
  return text.slice(text.take_front(offset).find_last_of("\r\n") + 1, offset);
}
std::string indentAt(StringRef text, unsigned offset) { return lineBefore(text, offset).take_while(isBlank).str(); }
bool startsLine(const Node& node) { return lineBefore(sourceOf(node), node.begin).trim().empty(); }

/// Past the blanks and the comment that end the line at `offset`, if nothing else does.
unsigned pastComment(StringRef text, unsigned offset) {
  const StringRef rest = text.substr(offset).take_until([](char c) { return c == '\r' || c == '\n'; });
  const StringRef words = rest.trim();
  const bool isComment = words.starts_with("//") || (words.starts_with("/*") && words.find("*/") == words.size() - 2);
  return words.empty() || isComment ? offset + rest.size() : offset;
}

std::string indentUnit(const Function& function) {
  for (const Node* block : nodesUnder(*function.body, Kind::Block)) {
    const std::string outer = indentAt(function.file->text, block->begin);
    for (const Node* statement : block->children) {
      const std::string inner = indentAt(function.file->text, statement->begin);
      if (startsLine(*statement) && inner.size() > outer.size() && inner.starts_with(outer))
        return inner.substr(outer.size());
    }
  }
  return "  ";
}

bool bracesStandAlone(const Function& function) {
  for (const Node* block : nodesUnder(*function.body, Kind::Block))
    if (block->parent && block->parent->kind != Kind::Block && !block->isMacro) return startsLine(*block);
  return false;
}

/// The indentation that a statement has, or would have on a line of its own.
std::string indentOf(const Node& statement) {
  const StringRef text = sourceOf(statement);
  std::string indent = indentAt(text, statement.begin);
  if (startsLine(statement) || !statement.parent) return indent;
  const unsigned lineBegin = statement.begin - lineBefore(text, statement.begin).size();
  for (const Node* sibling : statement.parent->children)
    if (sibling->isStatement && sibling->begin == lineBegin + indent.size()) return indent;
  return indent + indentUnit(*statement.function);
}

Code linesOf(StringRef text, StringRef indent) {
  Code code;
  bool isContinued = false;
  for (bool isLast = false; !isLast;) {
    const StringRef line = takeLine(text);
    StringRef each = line.rtrim("\r\n");
    isLast = each.size() == line.size();
    if (code.empty()) each = each.ltrim();
    const bool isDirective = indent.empty() && each.starts_with("#");
    const bool isFixed =
        !code.empty() && (isContinued || isDirective || each.trim().empty() || !each.consume_front(indent));
    code.push_back({each.str(), isFixed});
    isContinued = each.ends_with("\\");
  }
  if (code.front().text.empty()) code.erase(code.begin());
  return code;
}

Code indented(const Function& style, Code code) {
  const std::string unit = indentUnit(style);
  while (!code.empty() && StringRef(code.front().text).trim().empty()) code.erase(code.begin());
  for (Line& each : code)
    if (!each.isFixed) each.text = unit + each.text;
  return code;
}

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

unsigned expressionEnd(const Node& node) {
  return node.end - (node.end > node.begin && sourceOf(node)[node.end - 1] == ';');
}

/// Whether the text has no operator between two operands, outside its brackets.
bool isOneOperand(StringRef text) {
  int depth = 0;
  for (text = text.ltrim("!~+-*& "); !text.empty(); text = text.drop_front()) {
    if (text.starts_with("->") || text.starts_with("::"))
      text = text.drop_front();
    else if (StringRef("([{").contains(text.front()))
      ++depth;
    else if (StringRef(")]}").contains(text.front()))
      --depth;
    else if (depth == 0 && !isWordCharacter(text.front()) && text.front() != '.')
      return false;
  }
  return true;
}

/// A constant may be a folded expression, a macro may hide one, and a call may be an operator's.
bool isWrapped(const Node& node) {
  const bool mayHoldOperator = node.kind == Kind::Constant || node.kind == Kind::Other || node.kind == Kind::Opaque ||
                               node.name.starts_with("operator");
  return node.kind != Kind::Binary && node.kind != Kind::Select && node.kind != Kind::Assign &&
         (!mayHoldOperator || (!node.isMacro && isOneOperand(textOf(node))));
}

}  // namespace

std::string edited(const File& file, unsigned begin, unsigned end, Edits edits) {
  std::ranges::sort(edits, {}, [](const Edit& edit) { return std::pair(edit.begin, edit.end); });
  std::string text;
  for (const Edit& edit : edits) {
    if (edit.file != file.path || edit.begin < begin || edit.end > end) continue;
    text += file.text.substr(begin, edit.begin - begin) + edit.text;
    begin = edit.end;
  }
  return text + file.text.substr(begin, end - begin);
}

std::string textOf(const Node& node, const Edits& edits) {
  return edited(*node.function->file, node.begin, expressionEnd(node), edits);
}

std::string operandText(const Node& node) {
  const auto tight = {"&&", "<", "<=", ">", ">=", "==", "!="};
  return isWrapped(node) || llvm::is_contained(tight, node.name) ? textOf(node) : "(" + textOf(node) + ")";
}

std::string wrappedText(const Node& node) { return isWrapped(node) ? textOf(node) : "(" + textOf(node) + ")"; }

std::string wrapped(const std::string& text) { return isOneOperand(text) ? text : "(" + text + ")"; }

std::string ballotText(const Node& node) {
  return node.type == Type::Bool ? textOf(node) : wrappedText(node) + " != 0";
}

std::string negatedText(const Node& node) {
  if (node.isMacro) return "!" + wrappedText(node);
  if (node.kind == Kind::Unary && node.name == "!") return operandText(*node.children[0]);
  if (isWrapped(node)) return "!" + textOf(node);
  constexpr std::pair<StringRef, StringRef> kOpposites[] = {{"==", "!="}, {"!=", "=="}, {"<", ">="},
                                                            {">=", "<"},  {">", "<="},  {"<=", ">"}};
  for (const auto& [op, opposite] : kOpposites)
    if (node.name == op && (node.comparesIntegers || op == "==" || op == "!=") &&
        sourceOf(node).substr(node.anchor).starts_with(op))
      return textOf(node,
                    {{node.function->file->path, node.anchor, unsigned(node.anchor + op.size()), opposite.str()}});
  return "!(" + textOf(node) + ")";
}

std::string unwrapped(const std::string& text) {
  int depth = 0;
  for (const char c : StringRef(text).substr(0, text.size() - 1)) {
    depth += (c == '(') - (c == ')');
    if (depth == 0) return text;
  }
  return text.size() > 2 ? text.substr(1, text.size() - 2) : text;
}

Edit replace(const Node& expression, std::string text) {
  return {expression.function->file->path, expression.begin, expressionEnd(expression), std::move(text)};
}

Edit insertAt(const Node& near, unsigned offset, std::string text) {
  return {near.function->file->path, offset, offset, std::move(text)};
}

Code linesIn(const Node& node, const std::string& text) { return linesOf(text, indentOf(*statementOf(node))); }

Code codeOf(const Node& statement, const Edits& edits) {
  const StringRef text = sourceOf(statement);
  return linesOf(
      edited(*statement.function->file, pastComment(text, statement.lead), pastComment(text, statement.end), edits),
      indentOf(statement));
}

Code leadingComments(const Node& statement) {
  const StringRef text = sourceOf(statement);
  Code code = linesOf(text.slice(pastComment(text, statement.lead), statement.begin), indentOf(statement));
  if (!code.empty() && StringRef(code.back().text).trim().empty()) code.pop_back();
  return code;
}

Code inPlaceOf(const Node& statement, const Code& code) {
  const StringRef text = sourceOf(statement);
  Code all = leadingComments(statement);
  const size_t first = all.size();
  all += code;
  const StringRef comment = text.slice(statement.end, pastComment(text, statement.end)).rtrim();
  if (first < all.size())
    all[first].text += comment;
  else if (!comment.empty())
    all += line(comment.ltrim().str());
  return all;
}

Code commentsIn(const Node& near, unsigned begin, unsigned end) {
  Code code;
  for (StringRef rest = sourceOf(near).slice(begin, end); rest.contains('/');) {
    rest = rest.substr(rest.find('/'));
    const size_t size = rest.starts_with("/*") ? rest.find("*/") + 2 : rest.find_first_of("\r\n");
    code += linesOf(rest.take_front(size), indentAt(sourceOf(near), rest.data() - sourceOf(near).data()));
    rest = rest.substr(size);
  }
  return code;
}

Code trailingComment(const Node& statement) {
  return commentsIn(statement, statement.end, pastComment(sourceOf(statement), statement.end));
}

Code openingComments(const Node& body) {
  const bool hasBraces = body.kind == Kind::Block && !body.isMacro;
  return commentsIn(body, body.lead, pastComment(sourceOf(body), hasBraces ? body.begin + 1 : body.lead));
}

Code closingComments(const Node& body) {
  if (body.kind != Kind::Block || body.isMacro) return {};
  const StringRef text = sourceOf(body);
  return commentsIn(body, pastComment(text, body.children.empty() ? body.begin + 1 : body.children.back()->end),
                    pastComment(text, body.end));
}

Code braced(const Function& style, const std::string& header, const Code& body) {
  const Code opening = header.empty()            ? line("{")
                       : bracesStandAlone(style) ? line(header) + line("{")
                                                 : line(header + " {");
  return opening + indented(style, body) + line("}");
}

Code branch(const Function& style, const std::string& condition, const Code& then, const Code& otherwise) {
  const std::string header = "if (" + unwrapped(condition) + ")";
  const StringRef only = then.size() == 1 ? then[0].text : StringRef();
  const bool isSimple =
      only.count(';') == 1 && only.ends_with(";") && !only.starts_with("if") && !only.starts_with("/");
  if (isSimple && otherwise.empty() && header.size() + only.size() < kShortLine) return line(header + " " + only.str());
  Code code = braced(style, header, then);
  if (otherwise.empty()) return code;
  if (bracesStandAlone(style)) return code + braced(style, "else", otherwise);
  code.pop_back();
  return code + braced(style, "} else", otherwise);
}

Edit replace(const Node& first, const Node& last, const Code& code) {
  const StringRef text = sourceOf(first);
  const std::string lineEnd = lineEndOf(first), outer = indentAt(text, first.parent->anchor);
  const bool needsBraces = first.parent->kind != Kind::Block;
  const std::string indent = indentOf(first);
  Edit edit{first.function->file->path, pastComment(text, first.lead), pastComment(text, last.end)};
  if (needsBraces) {
    const std::string comment = text.slice(first.lead, edit.begin).rtrim().str();
    edit.text = bracesStandAlone(*first.function) ? comment + lineEnd + outer + "{" : " {" + comment;
    edit.begin = first.lead;
  }
  for (const Line& each : code) edit.text += lineEnd + (each.isFixed ? "" : indent) + each.text;
  if (needsBraces) {
    edit.text += lineEnd + outer + "}";
    return edit;
  }
  const StringRef rest = text.substr(edit.end).drop_while(isBlank);
  if (!rest.empty() && rest.front() != '\r' && rest.front() != '\n') {
    edit.text += lineEnd + (rest.front() == '}' ? outer : indent);
    edit.end = text.size() - rest.size();
  }
  return edit;
}

Edit insertBefore(const Node& statement, const Code& code) {
  return replace(statement, statement, code + codeOf(statement));
}
Edit insertAfter(const Node& statement, const Code& code) {
  return replace(statement, statement, codeOf(statement) + code);
}

bool hasDirective(const Node& first, const Node& last) {
  return llvm::any_of(linesOf(sourceOf(first).slice(first.lead, last.end), ""), [](const auto& line) {
    StringRef each = StringRef(line.text).ltrim();
    return each.consume_front("#") && !each.ltrim().starts_with("pragma");
  });
}

bool mentions(std::string_view text, const std::string& name) {
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !isWordCharacter(text[at - 1])) && (end == text.size() || !isWordCharacter(text[end]))) return true;
  }
  return false;
}

std::string freshName(const Function& function, const std::string& wish, std::vector<std::string>& taken) {
  const Nodes nodes = nodesUnder(*function.body);
  const auto isFree = [&](const std::string& name) {
    const auto isNamedSo = [&](const auto* each) { return each->name == name; };
    const auto declaresIt = [&](const Node* node) { return node->variable && isNamedSo(node->variable); };
    const auto spellsIt = [&](const Node* node) {
      return llvm::is_contained(node->constants, name) || (node->children.empty() && mentions(textOf(*node), name));
    };
    return !llvm::is_contained(taken, name) && llvm::none_of(function.parameters, isNamedSo) &&
           llvm::none_of(nodes, isNamedSo) && llvm::none_of(nodes, declaresIt) && llvm::none_of(nodes, spellsIt) &&
           !mentions(function.file->text, "define " + name);
  };
  std::string name = wish;
  for (unsigned number = 2; !isFree(name); ++number) name = wish + std::to_string(number);
  return taken.emplace_back(name);
}

}  // namespace warpsafe::repair
