#include "frontend/late_macros.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "frontend/architecture.h"
#include "frontend/file_system.h"

namespace warpsafe {

SortedMacros sortMacros(const CompileFlags& flags) {
  SortedMacros macros;
  for (const llvm::StringRef flag : flags.macros) {
    const auto [head, value] = flag.drop_front(2).split('=');
    const llvm::StringRef name = head.split('(').first;
    // The prelude does not read the list, and so stays the same for all lists.
    const bool isLate = name == kArchitectureList || (llvm::all_of(name, llvm::isAlnum) && name != "NDEBUG");
    if (name.empty() || !isLate || value.contains('\n') || value.ends_with('\\'))
      macros.early.push_back(flag.str());
    else if (flag.starts_with("-U"))
      macros.headerText += ("#undef " + name + "\n").str();
    else
      macros.headerText += ("#define " + head + " " + (flag.contains('=') ? value : "1") + "\n").str();
  }
  if (!macros.headerText.empty())
    macros.headerPath =
        (kBuiltinDir + "/" + kDerivedPrefix + llvm::utohexstr(llvm::xxh3_64bits(macros.headerText)) + "-macros.h")
            .str();
  return macros;
}

}  // namespace warpsafe
