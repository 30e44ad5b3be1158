// The one declaration that lets the library call a step more often than the plain loop would.
#pragma once

#include <cuda_runtime.h>

namespace warpsafe {

template <class Step>
struct Pure {
  Step step;

  template <class... Arguments>
  __device__ bool operator()(Arguments&&... arguments) const {
    return step(static_cast<Arguments&&>(arguments)...);
  }
};

/// Declares that `step` changes nothing but the state it is given, and is safe to call after it has said stop.
/// The library may then run it ahead without branching, and run it again to find where it stopped.
template <class Step>
Pure<Step> pure(Step step) {
  return {step};
}

namespace detail {

template <class Step>
inline constexpr bool kIsPure = false;
template <class Step>
inline constexpr bool kIsPure<Pure<Step>> = true;

}  // namespace detail
}  // namespace warpsafe
