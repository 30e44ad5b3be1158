#include "report/render.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

#include <fstream>

namespace warpsafe {
namespace {

using testing::HasSubstr;
using testing::Not;

class Render : public testing::Test {
 protected:
  void SetUp() override {
    llvm::SmallString<64> name;
    ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("a b", "cu", name));
    path = std::string(name);
    std::ofstream(path) << "\xEF\xBB\xBFif (t) {\r\n\t/*\xC3\xA9*/ sync(); // \xE9\x1B[2J\r\n}";
    report.filesChecked = report.kernels = 1;
    report.add({.message = "split",
                .primary = {{path, 2, 9}, "waits"},
                .related = {{{path, 1, 8}, "differs"}},
                .witness = {"one", "two"},
                .help = "move it"});
    report.add({.rule = Rule::EarlyExit, .level = Level::Note, .message = "leaves", .primary = {{path, 3, 1}}});
    report.add({SiteKind::WarpCall, {path, 3, 1}}, {State::Undecided, "solver limit"});
  }

  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove(path)); }

  std::string rendered(const RenderOptions& options) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    render(report, options, out);
    return text;
  }

  std::string path;
  Report report;
};

TEST_F(Render, PointsAtTheTokenWhateverTheLineHolds) {
  EXPECT_THAT(rendered({}), HasSubstr(":2:9: error: split [divergent-barrier]\n"
                                      " 1 | if (t) {\n"
                                      "   |     - differs\n"
                                      " 2 |     /*é*/ sync(); // ��[2J\n"
                                      "   |           ^^^^ waits\n"
                                      "   = witness: one\n"
                                      "              two\n"
                                      "   = help: move it\n"));
}

TEST_F(Render, ShowsNotesAndUndecidedSitesOnRequest) {
  EXPECT_THAT(rendered({}), AllOf(HasSubstr("1 note"), Not(HasSubstr("leaves")), Not(HasSubstr("solver limit"))));
  EXPECT_THAT(rendered({.notes = true, .strict = true}), AllOf(HasSubstr("leaves"), HasSubstr("solver limit")));
}

TEST_F(Render, WritesSarifWithEscapedPathsAndUtf16Columns) {
  const std::string sarif = rendered({.format = Format::Sarif});
  const llvm::json::Value value = llvm::cantFail(llvm::json::parse(sarif));
  const llvm::json::Object& run = *value.getAsObject()->getArray("runs")->front().getAsObject();
  EXPECT_EQ(run.getArray("results")->size(), 1U);
  EXPECT_EQ(run.getObject("properties")->getObject("summary")->getObject("warpCalls")->getInteger("undecided"), 1);
  EXPECT_THAT(sarif, AllOf(HasSubstr("a%20b"), HasSubstr("\"startColumn\": 8,"), HasSubstr("\"startColumn\": 5,")));
}

TEST_F(Render, GivesTheExitStatus) {
  EXPECT_EQ(exitStatus(report, {}), 1);
  report.findings.erase(report.findings.begin());
  EXPECT_EQ(exitStatus(report, {}), 0);
  EXPECT_EQ(exitStatus(report, {.strict = true}), 1);
  report.filesFailed = 1;
  EXPECT_EQ(exitStatus(report, {}), 2);
}

}  // namespace
}  // namespace warpsafe
