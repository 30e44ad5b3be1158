// A stretch of the common array, staged in shared memory.
#pragma once

#include <algorithm>
#include <cstdint>

#include <warpsafe/detail/slot.cuh>
#include <warpsafe/detail/threads.cuh>

namespace warpsafe {

/// The index reported when no element matched, or no step said stop.
inline constexpr std::int64_t kNotFound = -1;

namespace detail {

inline constexpr int kTileBytes = 8192;

/// The steps taken between two checks for the end of a tile.
inline constexpr int kStride = 16;

template <class Element, int kMaxLength>
class Tile {
  static_assert(sizeof(Element) <= kTileBytes,
                "warpsafe stages elements in 8 KiB of shared memory, and this element type is larger. Scan over "
                "indices or pointers instead, and read the element in the step.");

 public:
  static constexpr int kLength = std::clamp<int>(kTileBytes / sizeof(Element), 1, kMaxLength);

  /// The whole block copies up to `wanted` elements of [first, end), between two barriers. Returns how many.
  template <class Elements>
  __device__ int load(Elements elements, std::int64_t first, std::int64_t end, int wanted = kLength) {
    const int length = end - first < wanted ? static_cast<int>(end - first) : wanted;
#pragma unroll 1
    for (int i = threadRank(); i < length; i += blockSize()) slots_[i].set(read(elements, first + i));
    return length;
  }

  __device__ const Element& operator[](int i) const { return slots_[i].get(); }

  /// The plain loop over [0, length). Returns where `step` said stop, or `length`.
  template <class Step>
  __device__ int scan(int length, Step& step) const {
    int first = 0;
    for (; first + kStride <= length; first += kStride) {
      for (int i = 0; i < kStride; ++i) {
        if (step((*this)[first + i])) return first + i;
      }
    }
    return scanFrom(first, length, step);
  }

  /// The same for a stretch too short to be worth unrolling.
  template <class Step>
  __device__ int scanFrom(int first, int length, Step& step) const {
    while (first < length && !step((*this)[first])) ++first;
    return first;
  }

 private:
  Slot<Element> slots_[kLength];
};

}  // namespace detail
}  // namespace warpsafe
