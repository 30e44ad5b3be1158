#pragma once

#include <memory>
#include <set>

#include "frontend/token_edits.h"

namespace clang {
class ASTConsumer;
class Sema;
}  // namespace clang

namespace warpsafe {

using SkippedBodies = std::set<Place>;

/// nvcc does not read the body of a templated function that has no instance, so an error in one is none. The next parse
/// skips such a body, and fails if it has an instance after all.
class UnusedTemplates {
 public:
  explicit UnusedTemplates(SkippedBodies& skipped) : skipped_(skipped) {}

  std::unique_ptr<clang::ASTConsumer> consumer();
  void noteError(const clang::Sema& sema);
  /// Returns whether there is more to skip.
  bool skipFaulty();

 private:
  class Consumer;

  SkippedBodies& skipped_;
  std::set<Place> faulty_;
  std::set<Place> used_;  ///< Of the faulty ones.
};

}  // namespace warpsafe
