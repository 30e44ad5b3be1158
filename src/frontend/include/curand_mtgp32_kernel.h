// Clang's prelude includes this header of cuRAND, and nvcc's does not. It would bring macros with names like
// THREAD_NUM, and the toolkit's <nv/target> ahead of a project's own.
#ifndef WARPSAFE_IN_PRELUDE
#include_next <curand_mtgp32_kernel.h>
#endif
