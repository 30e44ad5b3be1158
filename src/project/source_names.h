#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

namespace warpsafe {

/// Stands for the start or the end of a name, where a macro pastes its argument there.
inline constexpr char kPasted = '$';

/// What the text of one file says about the names that files share. It is read without preprocessing or flags, so any
/// C, C++ or CUDA file will do, and every arm of an `#if` counts.
///
/// A symbol is a name, then a space and whatever tells it from others of that name: its class or namespace, and the
/// types of its parameters. Two spellings of one thing may come out as two symbols.
struct SourceNames {
  llvm::StringSet<> used;      ///< Every name, but where it is being declared.
  llvm::StringSet<> declared;  ///< The symbols that another file may define.
  llvm::StringSet<> defined;   ///< The symbols that another file may use.
  std::vector<std::string> includes;
  enum class Main { None, UnderCondition, Always } main = Main::None;
};

/// `text` must end in a null byte.
SourceNames readSourceNames(llvm::StringRef text);

inline llvm::StringRef nameOfSymbol(llvm::StringRef symbol) { return symbol.split(' ').first; }

}  // namespace warpsafe
