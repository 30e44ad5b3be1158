#pragma once

#include <llvm/Support/Error.h>

#include "kernel/device_code.h"

/// Separate compilation. A kernel may meet its barriers in a function of another file, so lowering waits for the link.
namespace warpsafe::lowering {

struct Relocatable {
  DeviceCode code;
  unsigned architecture = 0;
};

/// An object file that only carries the device code.
llvm::Expected<std::string> packDevice(const DeviceCode& code, unsigned architecture);

/// What `packDevice` put in an object file, or in the members of an archive. Empty for any other file.
llvm::Expected<std::string> packedIn(llvm::StringRef path);

/// Links what `packedIn` gave for any number of files, joined end to end.
llvm::Expected<Relocatable> linkPacked(llvm::StringRef packed);

}  // namespace warpsafe::lowering
