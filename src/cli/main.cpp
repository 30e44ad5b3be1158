#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

#include "cli/command.h"
#include "cli/output.h"

namespace warpsafe {
namespace {

const Command* const kCommands[] = {
    &kCheckCommand,
    &kFixCommand,
    &kRunCommand,
};

void printHelp(llvm::raw_ostream& out) {
  out << "warpsafe finds synchronization faults in CUDA code, with no GPU.\n\n"
         "usage: warpsafe COMMAND [OPTION...] [PATH...]\n\ncommands:\n";
  for (const Command* command : kCommands)
    out << "  " << llvm::left_justify(command->name, 10) << command->summary << '\n';
  out << "\n`warpsafe COMMAND --help` lists a command's options; `warpsafe --version` prints the version.\n";
}

llvm::Expected<int> dispatch(llvm::ArrayRef<std::string> words) {
  if (words.empty()) {
    printHelp(llvm::errs());
    return 2;
  }
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") {
    printHelp(llvm::outs());
    return 0;
  }
  if (name == "--version") {
    llvm::outs() << "warpsafe " WARPSAFE_VERSION "\n";
    return 0;
  }
  for (const Command* command : kCommands)
    if (command->name == name) return command->run(words.drop_front());
  return llvm::createStringError("unknown command '" + name + "'; `warpsafe --help` lists them");
}

}  // namespace
}  // namespace warpsafe

int main(int argc, char** argv) {
  llvm::Expected<int> status = warpsafe::dispatch(std::vector<std::string>(argv + 1, argv + argc));
  if (status) return *status;
  warpsafe::printError(toString(status.takeError()));
  return 2;
}
