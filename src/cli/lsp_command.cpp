#include "cli/checking.h"
#include "cli/command.h"
#include "lsp/server.h"

namespace warpsafe {
namespace {

constexpr llvm::StringRef kUsage = R"(usage: warpsafe lsp [OPTION...]

Serves an editor over standard input and output: findings when a file is opened or saved,
repairs as quick fixes, and verdicts on hover. Flags come from the project, as for `check`.

examples:
  warpsafe lsp
  warpsafe lsp -p build/debug -arch=sm_90
)";

llvm::Expected<int> serve(llvm::ArrayRef<std::string> words) {
  CheckRequest request;
  const auto ignored = [](llvm::StringRef name, llvm::StringRef value) {
    return Option{name, value, "has no effect; some editors pass it", [](llvm::StringRef) { return true; }};
  };
  llvm::Expected<Arguments> arguments =
      parseArguments(words, kUsage,
                     joinOptions({request.databaseOptions(),
                                  {request.blockOption(), ignored("--stdio", ""), ignored("--clientProcessId", "N")}}));
  if (!arguments) return arguments.takeError();
  if (arguments->helped) return 0;
  request.complete(*arguments);
  if (!request.selection.paths.empty())
    return llvm::createStringError("`lsp` takes no path: the editor names the files");
  return lsp::serve(request.selection, request.check, request.jobs);
}

}  // namespace

constexpr Command kLspCommand = {"lsp", "give an editor the same findings, repairs and verdicts", serve};

}  // namespace warpsafe
