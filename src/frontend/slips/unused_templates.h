#pragma once

#include <memory>
#include <set>

#include "frontend/slips/token_edits.h"

namespace clang {
class ASTConsumer;
class Sema;
}  // namespace clang

namespace warpsafe {

using SkippedBodies = std::set<Place>;

/// In a templated function that has no instance, nvcc checks little more than the syntax and that the names are
/// declared. The next parse skips a body with any other error, and fails if it has an instance after all.
class UnusedTemplates {
 public:
  explicit UnusedTemplates(SkippedBodies& skipped) : skipped_(skipped) {}

  std::unique_ptr<clang::ASTConsumer> consumer();
  void noteError(unsigned id, const clang::Sema& sema);
  /// Returns whether there is more to skip.
  bool skipFaulty();

 private:
  class Consumer;

  SkippedBodies& skipped_;
  std::set<Place> faulty_;
  std::set<Place> needed_;  ///< Those that are used, or that nvcc refuses too.
};

}  // namespace warpsafe
