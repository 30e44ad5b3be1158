// Comes before every file, and makes Clang offer what nvcc offers without being asked.
#pragma once

#define __CUDACC_VER_MAJOR__ WARPSAFE_CUDA_MAJOR
#define __CUDACC_VER_MINOR__ WARPSAFE_CUDA_MINOR
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ WARPSAFE_CUDA_MAJOR
#define __CUDA_API_VER_MINOR__ WARPSAFE_CUDA_MINOR
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#ifdef WARPSAFE_DOPT
#undef __CUDACC_DEBUG__
#endif

#if defined(WARPSAFE_NO_FMAD) && defined(__CUDA_ARCH__)
#pragma clang fp contract(off)
#endif

// CUDA 13.2 leans on this macro, from a header that the first releases of Clang 22 skip. glibc 2.42 has rsqrt too.
#include <features.h>
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 242
#define _NV_RSQRT_SPECIFIER noexcept(true)
#else
#define _NV_RSQRT_SPECIFIER
#endif

// Clang reads cuda.h, and nvcc does not. Its version comes back when a file includes it.
#pragma push_macro("CUDA_VERSION")
#define WARPSAFE_IN_PRELUDE
#include <__clang_cuda_runtime_wrapper.h>
#undef WARPSAFE_IN_PRELUDE
#pragma pop_macro("CUDA_VERSION")

// Clang leaves it empty, which `#if __CUDACC__` does not take.
#undef __CUDACC__
#define __CUDACC__ 1

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include <limits>
#include <new>
#include <type_traits>
#include <utility>

#include <nvcc_atomics.cuh>
#include <nvcc_intrinsics.cuh>

#undef __shared__
#define __shared__ __attribute__((warpsafe_shared))

// With no size, it is left to the launch.
#undef __cluster_dims__
#define __cluster_dims__(...) __VA_OPT__(__attribute__((cluster_dims(__VA_ARGS__))))

// nvcc wraps a lambda of the device in a type that the host must treat with care. Clang has no need to.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

// Clang knows managed memory only for HIP. The section is how `run` knows that the host may touch the variable.
#undef __managed__
#define __managed__ __attribute__((device, section("warpsafe.managed")))

// To nvcc, these work in host code too.
#define WARPSAFE_HOST_MIN_MAX(Result, A, B)                                                               \
  static inline __host__ Result min(A a, B b) { return (Result)a < (Result)b || b != b ? a : (Result)b; } \
  static inline __host__ Result max(A a, B b) { return (Result)a > (Result)b || b != b ? a : (Result)b; }
#define WARPSAFE_HOST_MIXED_MIN_MAX(Narrow, Wide) \
  WARPSAFE_HOST_MIN_MAX(Narrow, Narrow, Narrow)   \
  WARPSAFE_HOST_MIN_MAX(Wide, Wide, Wide)         \
  WARPSAFE_HOST_MIN_MAX(Wide, Narrow, Wide)       \
  WARPSAFE_HOST_MIN_MAX(Wide, Wide, Narrow)
WARPSAFE_HOST_MIXED_MIN_MAX(int, unsigned)
WARPSAFE_HOST_MIXED_MIN_MAX(long, unsigned long)
WARPSAFE_HOST_MIXED_MIN_MAX(long long, unsigned long long)
WARPSAFE_HOST_MIXED_MIN_MAX(float, double)
#undef WARPSAFE_HOST_MIXED_MIN_MAX
#undef WARPSAFE_HOST_MIN_MAX
static inline __host__ unsigned umin(unsigned a, unsigned b) { return min(a, b); }
static inline __host__ unsigned umax(unsigned a, unsigned b) { return max(a, b); }
static inline __host__ long long llmin(long long a, long long b) { return min(a, b); }
static inline __host__ long long llmax(long long a, long long b) { return max(a, b); }
static inline __host__ unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
static inline __host__ unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }
