#pragma once

#include <llvm/Support/Error.h>

#include <set>

#include "report/identity.h"

namespace warpsafe {

/// The findings that a project already has, so that only new ones fail.
class Baseline {
 public:
  static constexpr llvm::StringLiteral kDefaultName = ".warpsafe-baseline.json";

  /// An empty one, to be saved at the absolute `path`.
  explicit Baseline(std::string path) : path_(std::move(path)) {}
  /// What to do with a file that is empty or holds a merge conflict.
  enum class Damage { Refuse, Salvage };
  static llvm::Expected<Baseline> load(const std::string& path, Damage damage = Damage::Refuse);

  /// Takes the known findings out of the report, and waives the known undecided sites. An entry stands for one
  /// finding, and not for a worse one than it was.
  void hide(Report& report, SourceText& sources) const;
  /// Drops the entries of the files that `isReplaced` names, and enters the rest of what the report has.
  void update(Report report, bool withUndecided, llvm::function_ref<bool(const std::string&)> isReplaced,
              SourceText& sources);
  /// The file is replaced whole or not at all.
  llvm::Error save() const;

  const std::string& path() const { return path_; }
  size_t size() const { return entries_.size(); }

 private:
  using Entries = std::multiset<std::pair<Identity, Level>>;

  static llvm::Expected<Baseline> parse(const std::string& path, llvm::StringRef text);
  llvm::StringRef folder() const;

  std::string path_;
  Entries entries_;
};

}  // namespace warpsafe
