#include "runtime/detect/fault.h"

namespace warpsafe::rt {

Fault faultOfUse(Origin origin, uint32_t site, uint32_t thread) {
  constexpr std::array kKinds{Fault::Unwritten, Fault::Stale, Fault::AbsentLane};
  const auto from = std::bit_cast<Provenance>(origin);
  return {.kind = kKinds[(from.kind - Provenance::Unwritten) % kKinds.size()],
          .site = static_cast<uint32_t>(from.site),
          .otherSite = site,
          .thread = thread,
          .detail = from.detail,
          .thirdSite = static_cast<uint32_t>(from.lastStore)};
}

}  // namespace warpsafe::rt
