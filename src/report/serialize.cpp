#include "report/serialize.h"

#include "report/fields.h"

namespace warpsafe {

WARPSAFE_FIELDS(Label, at, text, role)
WARPSAFE_FIELDS(Hunk, file, line, removed, added)
WARPSAFE_FIELDS(Repair, summary, hunks)
WARPSAFE_FIELDS(Finding, rule, level, message, primary, related, witness, help, cause, count, repair)
WARPSAFE_FIELDS(Site, kind, at)
WARPSAFE_FIELDS(Verdict, state, reason)
WARPSAFE_FIELDS(Report, findings, sites, assumptions, architectures, kernels, filesChecked, filesFailed)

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
