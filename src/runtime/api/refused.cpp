// A weak stand-in for every function of the runtime API, so that a program which only mentions one still runs.
#include "runtime/session.h"

#define REFUSE(name) \
  extern "C" [[gnu::weak, gnu::visibility("default")]] void name() { warpsafe::rt::refuse(#name); }

#include "runtime_api.inc"
