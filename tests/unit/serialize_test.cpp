#include "report/serialize.h"

#include <gmock/gmock.h>

namespace warpsafe {
namespace {

Report sample() {
  const Location at{"/caf\xE9/1 2.cu", 3, 4};
  Report report{.assumptions = {"", "12 3"}, .architectures = {"sm_80"}, .kernels = 2};
  report.add({.rule = Rule::WarpMask, .message = std::string("a\0\nb", 4), .related = {{at, "x"}}, .count = ~0ULL});
  report.add({SiteKind::WarpCall, at}, {State::Undecided, "why"});
  return report;
}

TEST(Serialize, KeepsEveryByte) {
  const Report report = llvm::cantFail(deserializeReport(serialize(sample())));
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].message, sample().findings[0].message);
  EXPECT_EQ(report.findings[0].related, sample().findings[0].related);
  EXPECT_EQ(report.findings[0].count, ~0ULL);
  EXPECT_EQ(report.sites.begin()->second.reason, "why");
  EXPECT_EQ(serialize(report), serialize(sample()));
}

TEST(Serialize, RefusesEveryTruncation) {
  const std::string bytes = serialize(sample());
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_TRUE(llvm::errorToBool(deserializeReport(bytes.substr(0, size)).takeError())) << size;
}

}  // namespace
}  // namespace warpsafe
