#pragma once

#include <clang/AST/Decl.h>

#include "frontend/launch/surroundings.h"

namespace warpsafe::launch {

/// Which code in other files may use a function or a variable of this one.
enum class Outsiders {
  None,
  Anyone,  ///< The file has no `main`, so it is a library.
  Unseen,  ///< The program needs a definition that no file in sight has, so it has further files.
  Known,   ///< A file in sight does.
};

/// How the file fits into its program. Its answers hold once all the host code has been noted.
class Linkage {
 public:
  Linkage(const clang::ASTContext& ast, const Surroundings& surroundings) : ast_(ast), surroundings_(surroundings) {}

  void noteMain() { hasMain_ = true; }
  /// The user's code uses a function or a variable of the user's that this file does not define.
  void noteUndefined(const clang::NamedDecl* decl);

  Outsiders usersOf(const clang::FunctionDecl* definition) const;
  Outsiders usersOf(const clang::VarDecl* variable) const;
  bool isDefinedElsewhere(const clang::NamedDecl* decl) const;

 private:
  Outsiders usersOfExternal(const clang::NamedDecl* decl) const;
  bool isInMainFile(const clang::Decl* decl) const;
  bool belongsToCLibrary(const clang::NamedDecl* decl) const;

  const clang::ASTContext& ast_;
  const Surroundings& surroundings_;
  bool hasMain_ = false;
  bool hasUnseenFiles_ = false;
};

}  // namespace warpsafe::launch
