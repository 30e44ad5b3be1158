#pragma once

#include "repair/syntax/tree.h"

/// Source text, taken apart into lines and put back in the style of its file.
namespace warpsafe::repair {

struct Edit {
  std::string file;
  unsigned begin = 0, end = 0;
  std::string text;

  bool operator==(const Edit&) const = default;
};
using Edits = std::vector<Edit>;

struct Line {
  std::string text;      ///< Without the indentation of the statement that it belongs to.
  bool isFixed = false;  ///< Its indentation is its own, as a directive's is.

  bool operator==(const Line&) const = default;
};
using Code = std::vector<Line>;

template <class T>
std::vector<T>& operator+=(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

template <class T>
std::vector<T> operator+(std::vector<T> all, const std::vector<T>& more) {
  return all += more;
}

inline Code line(std::string text) { return {{std::move(text)}}; }

/// The text from `begin` to `end`, with those of the edits that lie there.
std::string edited(const File& file, unsigned begin, unsigned end, Edits edits);
/// Of an expression, even if it is a statement: with no semicolon.
std::string textOf(const Node& node, const Edits& edits = {});
/// In parentheses, unless it binds at least as tightly as `&&`.
std::string operandText(const Node& node);
/// In parentheses, unless it can stand beside any operator.
std::string wrappedText(const Node& node);
std::string wrapped(const std::string& text);
std::string negatedText(const Node& node);
/// As the operand of a vote. That takes an `int`, which would cut a fraction or a wider number short.
std::string ballotText(const Node& node);
/// Less the parentheses round all of it.
std::string unwrapped(const std::string& text);
Edit replace(const Node& expression, std::string text);
Edit insertAt(const Node& near, unsigned offset, std::string text);

/// Text that is to stand where `node` does, and may run over several lines.
Code linesIn(const Node& node, const std::string& text);
/// A statement with the comments and pragmas before it, and the comment after it.
Code codeOf(const Node& statement, const Edits& edits = {});
Code leadingComments(const Node& statement);
Code trailingComment(const Node& statement);
/// The same comments round other code.
Code inPlaceOf(const Node& statement, const Code& code);
/// The comments in a stretch that holds no statement.
Code commentsIn(const Node& near, unsigned begin, unsigned end);
/// The comments that the body of a branch has after its opening, and before its closing brace.
Code openingComments(const Node& body);
Code closingComments(const Node& body);
/// `header { body }`; with an empty header, a bare block.
Code braced(const Function& style, const std::string& header, const Code& body);
/// `if (condition) ...`, on one line if `then` is one simple statement and that fits.
Code branch(const Function& style, const std::string& condition, const Code& then, const Code& otherwise = {});

/// Replaces a run of statements with their comments. A body that had no braces gets them.
Edit replace(const Node& first, const Node& last, const Code& code);
Edit insertBefore(const Node& statement, const Code& code);
Edit insertAfter(const Node& statement, const Code& code);

/// Whether text there cannot be rearranged, since the preprocessor may hide some of it.
bool hasDirective(const Node& first, const Node& last);
bool mentions(std::string_view text, const std::string& name);
/// `wish`, or that with a number, such that neither the function nor a macro of its file has it.
std::string freshName(const Function& function, const std::string& wish, std::vector<std::string>& taken);

}  // namespace warpsafe::repair
