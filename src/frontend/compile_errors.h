#pragma once

#include <clang/Frontend/TextDiagnosticPrinter.h>

#include <string>

#include "frontend/unit.h"

namespace warpsafe {

/// Keeps the compiler's messages, and guesses from the first error which flag is missing.
class CompileErrors : public clang::DiagnosticConsumer {
 public:
  CompileErrors(const Unit& unit, clang::DiagnosticOptions& options) : unit_(unit), printer_(stream_, options) {}

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* preprocessor) override {
    printer_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer_.EndSourceFile(); }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

  std::string text() const;

 private:
  const Unit& unit_;
  std::string messages_;
  std::string hint_;
  llvm::raw_string_ostream stream_{messages_};
  clang::TextDiagnosticPrinter printer_;
};

}  // namespace warpsafe
