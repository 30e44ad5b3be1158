#pragma once

#include "repair/syntax/tree.h"

namespace clang {
class Expr;
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace warpsafe {
class UserSources;
}

/// Types in the source's own words. What the compiler resolved them to holds only for one build and one instance.
namespace warpsafe::repair {

/// For new text in the body of `function`, with no `const` or `volatile`.
SpelledType spelledTypeOf(const clang::Expr& value, const clang::FunctionDecl& function, const UserSources& user);
SpelledType spelledTypeOf(const clang::VarDecl& variable, const clang::FunctionDecl& function, const UserSources& user);

}  // namespace warpsafe::repair
