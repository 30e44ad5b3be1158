#pragma once

#include <clang/Frontend/FrontendAction.h>

#include <functional>

#include "frontend/file_system.h"

namespace warpsafe {

using ConsumerFactory = std::function<std::unique_ptr<clang::ASTConsumer>(clang::CompilerInstance&)>;

/// Parses the invocation's file, with those of nvcc's ways that no flag or header can give Clang. An error holds the
/// compiler's messages and the flag that is likely missing.
llvm::Error parseLikeNvcc(std::shared_ptr<clang::CompilerInvocation> invocation, FileSystemPtr files, const Unit& unit,
                          clang::TranslationUnitKind kind, ConsumerFactory makeConsumer);

}  // namespace warpsafe
