#pragma once

#include "repair/syntax/layout.h"

/// Declarations that have to leave the scope that they were written in.
namespace warpsafe::repair {

struct Hoisted {
  Code declarations;  ///< Each variable starts as zero.
  Code assignments;
};

/// Nothing if the variables cannot be assigned, or their type cannot be named.
std::optional<Hoisted> hoisted(const Node& declaration, const Edits& edits);

/// A declaration that any thread may run.
bool isHarmlessDeclaration(const Node& statement);
/// A declaration that computes nothing.
bool isConstant(const Node& declaration);

/// Whether a variable of this branch, once out of its arm, would stand for something else that `scope` refers to.
bool hidesName(const Node& branch, const Nodes& scope);
/// The same, for what surrounds the branch.
bool clashesOutside(const Node& branch, const Code& code);

/// The type of a new variable that holds the value.
std::string typeNameOf(const Node& value);

}  // namespace warpsafe::repair
