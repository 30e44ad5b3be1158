#pragma once

#include <clang/Frontend/FrontendAction.h>

#include <functional>

#include "frontend/file_system.h"

namespace warpsafe {

using ConsumerFactory = std::function<std::unique_ptr<clang::ASTConsumer>(clang::CompilerInstance&)>;

/// Parses the invocation's file, with those of nvcc's ways that no flag or header can give Clang. That may take several
/// parses, each with a consumer of its own. An error holds the compiler's messages and the flag that is likely missing.
llvm::Error parseLikeNvcc(const clang::CompilerInvocation& invocation, const FileSystemPtr& files, const Unit& unit,
                          clang::TranslationUnitKind kind, const ConsumerFactory& makeConsumer);

}  // namespace warpsafe
