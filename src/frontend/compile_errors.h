#pragma once

#include <clang/Frontend/TextDiagnosticPrinter.h>

#include <functional>
#include <string>

#include "frontend/unit.h"

namespace warpsafe {

/// Keeps the compiler's messages, and guesses from the first error which flag is missing.
class CompileErrors : public clang::DiagnosticConsumer {
 public:
  using Observer = std::function<void(const clang::Diagnostic&)>;

  struct First {
    unsigned id = 0;
    std::string line;  ///< `FILE:LINE`, if the error has a place.
  };

  /// `observe` is shown each error and its notes.
  CompileErrors(const Unit& unit, clang::DiagnosticOptions& options, Observer observe)
      : unit_(unit), observe_(std::move(observe)), printer_(stream_, options) {}

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* preprocessor) override {
    printer_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer_.EndSourceFile(); }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

  std::string text() const;
  const First& first() const { return first_; }

 private:
  const Unit& unit_;
  Observer observe_;
  First first_;
  std::string messages_;
  std::string hint_;
  llvm::raw_string_ostream stream_{messages_};
  clang::TextDiagnosticPrinter printer_;
};

}  // namespace warpsafe
