#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <set>

#include "analysis/check.h"
#include "frontend/fingerprints.h"

namespace warpsafe {

/// What came of one compilation.
struct Result {
  std::string report;               ///< Serialized.
  std::set<std::string> sources;    ///< The files that were read, but for the toolkit's and the compiler's.
  std::vector<std::string> inputs;  ///< The hash of each table of fingerprints. Many results share the large ones.
};

WARPSAFE_FIELDS(Result, report, sources, inputs)

/// All that a result depends on, besides the files that are read: this program, the flags, the options, and
/// what the other files of its program want of the file.
std::string resultKey(const Unit& unit, const CheckOptions& options);

/// Stores the result too, if the unit is to be cached.
Result keepResult(const Unit& unit, const CheckOptions& options, const Report& report,
                  llvm::ArrayRef<Fingerprints> inputs);

/// `checkDeviceCode`, unless the same code has been checked before: most files are alike on several architectures.
Report checkOrRecall(DeviceCode& code, const Unit& unit, const CheckOptions& options);

/// Finds results whose files are all unchanged. It looks at each file once, so it is for one run.
class ResultCache {
 public:
  std::optional<Result> find(const Unit& unit, const CheckOptions& options);

 private:
  bool areUnchanged(const std::string& hash);

  FileSystemPtr files_;
  llvm::StringMap<bool> tables_;
  llvm::StringMap<Fingerprint> confirmed_;
};

}  // namespace warpsafe
