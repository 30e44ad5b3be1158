#include "frontend/worker.h"

#include <gmock/gmock.h>

#include <csignal>

namespace warpsafe {
namespace {

TEST(Workers, AnswerInOrderAndSurviveEachOther) {
  const std::string large(1 << 20, 'x');
  const auto work = [&](size_t index) -> WorkResult {
    if (index == 1) raise(SIGKILL);
    if (index == 2) return llvm::createStringError("declined");
    return index == 0 ? large : "";
  };
  std::vector<std::string> answers;
  runWorkers(4, 3, work, [&](size_t, WorkResult result) {
    answers.push_back(result ? *result : "! " + toString(result.takeError()));
  });
  EXPECT_THAT(answers, testing::ElementsAre(large, testing::StartsWith("! the worker crashed"), "! declined", ""));
}

}  // namespace
}  // namespace warpsafe
