#include "report/serialize.h"

#include "report/fields.h"

namespace warpsafe {

WARPSAFE_FIELDS(Label, at, text)
WARPSAFE_FIELDS(Finding, rule, level, message, primary, related, witness, help, cause, count)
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
