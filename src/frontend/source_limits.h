#pragma once

#include <memory>

#include "frontend/file_system.h"

namespace clang {
class ASTConsumer;
class CompilerInstance;
class Token;
}  // namespace clang

/// The limits of docs/limits.md on source. Past one, the worker ends.
namespace warpsafe {

/// Refuses to open a huge file, a device or a pipe.
FileSystemPtr limitFiles(FileSystemPtr base);

/// Watches a parse for text that is none, and for includes, macros, nesting and templates that run away.
std::unique_ptr<clang::ASTConsumer> limitParse(clang::CompilerInstance& compiler);
/// To be called for each token that the parser is given.
void limitTokens(clang::CompilerInstance& compiler, const clang::Token& token);

}  // namespace warpsafe
