#include "report/serialize.h"

#include <tuple>

#include "report/archive.h"

namespace warpsafe {

// Structured bindings name every member, so a new one that is not passed on fails to compile.
#define WARPSAFE_FIELDS(Type, ...)  \
  static auto fields(Type& value) { \
    auto& [__VA_ARGS__] = value;    \
    return std::tie(__VA_ARGS__);   \
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
WARPSAFE_FIELDS(Location, file, line, column)
WARPSAFE_FIELDS(Label, at, text)
WARPSAFE_FIELDS(Finding, rule, level, message, primary, related, witness, help, cause, count)
WARPSAFE_FIELDS(Site, kind, at)
WARPSAFE_FIELDS(Verdict, state, reason)
WARPSAFE_FIELDS(Report, findings, sites, assumptions, architectures, kernels, filesChecked, filesFailed)
// NOLINTEND(bugprone-macro-parentheses)

std::string serialize(const Report& report) {
  std::string bytes;
  archive::write(bytes, report);
  return bytes;
}

llvm::Expected<Report> deserializeReport(llvm::StringRef bytes) {
  Report report;
  if (!archive::read(bytes, report) || !bytes.empty()) return llvm::createStringError("the report is damaged");
  return report;
}

}  // namespace warpsafe
