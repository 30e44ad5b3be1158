// Room for a value of the user's type, which need not have a default constructor.
#pragma once

#include <cuda_runtime.h>

#include <iterator>
#include <new>
#include <type_traits>

namespace warpsafe::detail {

template <class Iterator>
using ValueOf = typename std::iterator_traits<Iterator>::value_type;

/// Reads through proxy references, such as Thrust's, so that a lambda always sees the value itself.
template <class Iterator, class Offset>
__device__ ValueOf<Iterator> read(Iterator values, Offset index) {
  return values[index];
}

/// Clang does not let device code name std::declval.
template <class T>
__device__ T deviceDeclval();

/// Only device code may ask this: on the host, nvcc does not know what a __device__ lambda returns.
template <class Init, class Iterator>
using StateOf = std::decay_t<decltype(deviceDeclval<Init&>()(deviceDeclval<ValueOf<Iterator>>()))>;

template <class T>
class Slot {
  static_assert(std::is_trivially_destructible_v<T>,
                "warpsafe copies states, elements and reduced values between threads and never destroys them, so their "
                "types must have no destructor. Keep the resource elsewhere and carry a pointer or an index.");

 public:
  __device__ void set(const T& value) { new (bytes_) T(value); }
  __device__ T& get() { return *reinterpret_cast<T*>(bytes_); }
  __device__ const T& get() const { return *reinterpret_cast<const T*>(bytes_); }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)];
};

}  // namespace warpsafe::detail
