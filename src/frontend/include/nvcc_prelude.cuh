// Comes before every file, and makes Clang offer what nvcc offers without being asked.
#pragma once

#include <__clang_cuda_runtime_wrapper.h>

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include <new>
#include <type_traits>
#include <utility>

#define __CUDACC_VER_MAJOR__ WARPSAFE_CUDA_MAJOR
#define __CUDACC_VER_MINOR__ WARPSAFE_CUDA_MINOR
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ WARPSAFE_CUDA_MAJOR
#define __CUDA_API_VER_MINOR__ WARPSAFE_CUDA_MINOR
