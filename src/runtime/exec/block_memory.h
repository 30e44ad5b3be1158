#pragma once

#include "runtime/detect/shadow.h"

namespace warpsafe::rt {

/// A block's own memory, and the way of its threads to any memory: bounds, asynchronous copies and barrier objects.
class BlockMemory {
 public:
  BlockMemory(Context& context, Order& order, Shadow& shadow, FaultLog& log)
      : context_(context), order_(order), shadow_(shadow), log_(log) {}

  /// Makes room for a launch's shared memory and for its threads' frames, which it returns.
  std::byte* layOut(const Grid& grid);
  void startBlock();

  /// Checks an access by the current thread. If its site names a variable, `address` is an offset into that.
  Granted access(uint64_t address, uint64_t bytes, uint32_t site, uint64_t value);
  bool isShared(const void* address) const { return contains(sharedSpan(), spanOf(address, 1)); }
  /// Whether the address is one of a thread's locals, or a kernel's argument.
  bool isLocal(const void* address) const { return contains(localSpanAt(spanOf(address, 1)), spanOf(address, 1)); }
  /// The current thread stores a value with an origin. Returns false if that is a use, since the bytes are not shared.
  bool passOn(Origin origin, const void* destination, uint64_t bytes);
  /// After memory was freed.
  void forgetSpans();
  uint64_t badAccesses() const { return badAccesses_; }

  void commitCopies();
  /// Finishes all but the latest `pending` committed groups of the current thread's copies.
  void awaitCopies(unsigned pending);
  uint64_t useBarrierObject(ObjectOp operation, uint64_t address, uint64_t operand, uint32_t site);
  /// Whether threads have long been testing barrier objects at which none arrives.
  bool waitsInVain() const { return vainTests_ > kLongWait; }

 private:
  static constexpr uint64_t kLongWait = 1 << 16;
  static constexpr size_t kAlignment = 1024;

  struct alignas(kAlignment) Page {
    std::array<std::byte, kAlignment> bytes;
  };

  struct Copy {
    Shadow::Access access;
    Record start;
    uint32_t group;
  };

  struct Copies {
    std::vector<Copy> unfinished;
    uint32_t group = 0;
  };

  struct BarrierObject {
    uint32_t expected = 0;
    uint32_t pending = 0;
    uint32_t phase = 0;
    Order::ClockRef arriving = nullptr;
    Order::ClockRef completed = nullptr;
  };

  Span sharedSpan() const { return spanOf(context_.shared, grid_->sharedExtent()); }

  Span localSpanAt(Span wanted) const;
  Granted accessShared(const Shadow::Access& access, uint64_t value);
  Granted accessGlobal(Span wanted, uint32_t site);
  void rejectAlignment(Fault fault);
  Granted reject(Fault fault);
  void tieCopies(BarrierObject& object);
  uint64_t arrive(BarrierObject& object, uint32_t count);

  Context& context_;
  Order& order_;
  Shadow& shadow_;
  FaultLog& log_;
  const Grid* grid_ = nullptr;
  std::vector<Page> shared_;
  std::vector<Page> frames_;
  std::vector<Page> scratch_;  ///< Where bad accesses go.
  std::array<Span, 8> recent_{};
  unsigned nextRecent_ = 0;
  uint64_t badAccesses_ = 0;
  std::vector<Copies> copies_;  ///< By thread.
  bool hasCopies_ = false;
  llvm::DenseMap<uint64_t, BarrierObject> objects_;
  uint64_t vainTests_ = 0;
};

}  // namespace warpsafe::rt
