#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>

#include "runtime/allocations.h"
#include "runtime/api/api.h"

using namespace warpsafe::rt;

namespace {

cudaError_t allocateInto(void** out, size_t bytes, MemoryKind kind) {
  if (!out || bytes == 0) return give(out, nullptr);
  if (const cudaError_t error = answer()) return error;
  *out = allocate(bytes, kind);
  return answer(*out ? cudaSuccess : cudaErrorMemoryAllocation);
}

using Kinds = std::initializer_list<MemoryKind>;

/// The allocation of one of these kinds that starts at `address`.
std::optional<Span> startingAt(const void* address, Kinds kinds) {
  const std::optional<Allocation> found = liveAllocationAt(address);
  if (!found || found->span.begin != spanOf(address, 0).begin || std::ranges::count(kinds, found->kind) == 0)
    return std::nullopt;
  return found->span;
}

bool liesIn(const void* address, Kinds kinds) {
  const std::optional<Allocation> found = liveAllocationAt(address);
  return found && std::ranges::count(kinds, found->kind) != 0;
}

cudaError_t releaseAs(void* address, Kinds kinds) {
  if (!startingAt(address, kinds)) return valid(!address);
  if (const cudaError_t error = answer()) return error;
  release(address);
  return cudaSuccess;
}

size_t extentOf(size_t pitch, size_t width, size_t height) {
  return llvm::SaturatingMultiplyAdd(pitch, height - 1, width);
}

/// Memory that CUDA knows must hold the whole range. Other memory is the host's, and taken on trust.
bool fits(const void* address, size_t bytes, bool mustBeKnown) {
  const std::optional<Allocation> found = liveAllocationAt(address);
  return found ? contains(found->span, spanOf(address, bytes)) : address && !mustBeKnown;
}

char* at(const void* base, size_t offset) { return static_cast<char*>(const_cast<void*>(base)) + offset; }

cudaError_t noSuchSymbol() { return answer(cudaErrorInvalidSymbol); }

/// Whatever is wrong with the symbol's side of a copy. `across` is the one direction that may involve the host.
cudaError_t checkSymbol(const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind, cudaMemcpyKind across) {
  if (bytes == 0) return answer();
  const auto variable = variableNamed(symbol);
  if (!variable) return noSuchSymbol();
  if (kind != across && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return answer(cudaErrorInvalidMemcpyDirection);
  return valid(llvm::SaturatingAdd(offset, bytes) <= variable->size());
}

/// Null for a symbol that names nothing, which only a copy of no bytes may have.
char* inVariable(const void* symbol, size_t offset) {
  const auto variable = variableNamed(symbol);
  return variable ? variable->data() + offset : nullptr;
}

/// A hint has nothing to move or keep here. Device variables count as managed, since `__managed__` ones are among them.
cudaError_t hint(const void* address, size_t bytes, cudaMemLocation location = {}) {
  if (location.type == cudaMemLocationTypeDevice && location.id != 0) return validDevice(location.id);
  return valid(liesIn(address, {MemoryKind::Managed, MemoryKind::Variable}) && bytes != 0 &&
               fits(address, bytes, true));
}

cudaMemPool_t defaultPool() { return std::bit_cast<cudaMemPool_t>(size_t{1}); }

}  // namespace

cudaError_t cudaMalloc(void** out, size_t bytes) { return allocateInto(out, bytes, MemoryKind::Device); }
cudaError_t cudaMallocManaged(void** out, size_t bytes, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return valid(false);
  return allocateInto(out, bytes, MemoryKind::Managed);
}
cudaError_t cudaMallocHost(void** out, size_t bytes) { return allocateInto(out, bytes, MemoryKind::Pinned); }
cudaError_t cudaHostAlloc(void** out, size_t bytes, unsigned flags) {
  if (!hasOnly(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) return valid(false);
  return cudaMallocHost(out, bytes);
}
cudaError_t cudaMallocAsync(void** out, size_t bytes, cudaStream_t) { return cudaMalloc(out, bytes); }
cudaError_t cudaMallocFromPoolAsync(void** out, size_t bytes, cudaMemPool_t, cudaStream_t) {
  return cudaMalloc(out, bytes);
}

cudaError_t cudaMallocPitch(void** out, size_t* pitch, size_t width, size_t height) {
  if (!pitch) return valid(false);
  *pitch = height == 0 ? 0 : llvm::alignTo(std::min(width, 2 * kDeviceBytes), deviceProperties().textureAlignment);
  return cudaMalloc(out, llvm::SaturatingMultiply(*pitch, height));
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* out, cudaExtent extent) {
  if (!out) return valid(false);
  *out = {.xsize = extent.width, .ysize = extent.height};
  return cudaMallocPitch(&out->ptr, &out->pitch, extent.width, llvm::SaturatingMultiply(extent.height, extent.depth));
}

cudaError_t cudaFree(void* address) { return releaseAs(address, {MemoryKind::Device, MemoryKind::Managed}); }
cudaError_t cudaFreeAsync(void* address, cudaStream_t) { return cudaFree(address); }
cudaError_t cudaFreeHost(void* address) { return releaseAs(address, {MemoryKind::Pinned}); }

cudaError_t cudaHostRegister(void* address, size_t bytes, unsigned flags) {
  if (!address || bytes == 0 ||
      !hasOnly(flags,
               cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory | cudaHostRegisterReadOnly))
    return valid(false);
  if (const std::optional<Allocation> known = liveAllocationIn(spanOf(address, bytes)))
    return answer(known->kind == MemoryKind::Registered ? cudaErrorHostMemoryAlreadyRegistered : cudaErrorInvalidValue);
  adopt(spanOf(address, bytes), MemoryKind::Registered);
  return answer();
}

cudaError_t cudaHostUnregister(void* address) {
  if (liveAllocationAt(address)) return releaseAs(address, {MemoryKind::Registered});
  return answer(address ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue);
}

cudaError_t cudaHostGetDevicePointer(void** out, void* address, unsigned flags) {
  const bool mapped = liesIn(address, {MemoryKind::Pinned, MemoryKind::Registered});
  return mapped && flags == 0 ? give(out, address) : valid(false);
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  if (available) *available = kDeviceBytes - allocatedBytes();
  if (total) *total = kDeviceBytes;
  return answer();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* out, const void* address) {
  const std::optional<Allocation> found = liveAllocationAt(address);
  cudaPointerAttributes attributes{cudaMemoryTypeHost, 0, at(address, 0), at(address, 0)};
  if (!found) {
    attributes = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, at(address, 0)};
  } else if (found->kind == MemoryKind::Managed) {
    attributes.type = cudaMemoryTypeManaged;
  } else if (found->kind != MemoryKind::Pinned && found->kind != MemoryKind::Registered) {
    attributes = {cudaMemoryTypeDevice, 0, at(address, 0), nullptr};
  }
  return give(out, attributes);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  if (kind > cudaMemcpyDefault) return answer(cudaErrorInvalidMemcpyDirection);
  if (width == 0 || height == 0) return answer();
  if (width > toPitch || width > fromPitch) return answer(cudaErrorInvalidPitchValue);
  const bool both = kind == cudaMemcpyDeviceToDevice;
  if (!fits(to, extentOf(toPitch, width, height), both || kind == cudaMemcpyHostToDevice) ||
      !fits(from, extentOf(fromPitch, width, height), both || kind == cudaMemcpyDeviceToHost))
    return valid(false);
  if (const cudaError_t error = valid(!liesIn(to, {MemoryKind::Heap}) && !liesIn(from, {MemoryKind::Heap})))
    return error;
  for (size_t row = 0; row < height; ++row) std::memmove(at(to, row * toPitch), at(from, row * fromPitch), width);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  if (!copy) return valid(false);
  const auto [width, height, depth] = copy->extent;
  for (const auto& [memory, start] : {std::pair(copy->srcPtr, copy->srcPos), std::pair(copy->dstPtr, copy->dstPos)}) {
    if (width > memory.pitch || (depth > 1 && height > memory.ysize)) return answer(cudaErrorInvalidPitchValue);
    if (start.x + width > memory.pitch) return valid(false);
  }
  const auto slice = [](const cudaPitchedPtr& memory, const cudaPos& start, size_t z) {
    return at(memory.ptr, ((start.z + z) * memory.ysize + start.y) * memory.pitch + start.x);
  };
  for (size_t z = 0; z < depth; ++z)
    if (const cudaError_t error =
            cudaMemcpy2D(slice(copy->dstPtr, copy->dstPos, z), copy->dstPtr.pitch, slice(copy->srcPtr, copy->srcPos, z),
                         copy->srcPtr.pitch, width, height, copy->kind))
      return error;
  return answer();
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  if (const cudaError_t error = validDevice(toDevice | fromDevice)) return error;
  return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  if (width == 0 || height == 0) return answer();
  if ((width > pitch && height > 1) || !fits(to, extentOf(pitch, width, height), true)) return valid(false);
  if (const cudaError_t error = answer()) return error;
  for (size_t row = 0; row < height; ++row) std::memset(at(to, row * pitch), value, width);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) { return cudaMemset2D(to, bytes, value, bytes, 1); }

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  for (size_t z = 0; z < extent.depth; ++z)
    if (const cudaError_t error =
            cudaMemset2D(at(to.ptr, z * to.ysize * to.pitch), to.pitch, value, extent.width, extent.height))
      return error;
  return answer();
}

cudaError_t cudaGetSymbolAddress(void** out, const void* symbol) {
  return variableNamed(symbol) ? give(out, inVariable(symbol, 0)) : noSuchSymbol();
}

cudaError_t cudaGetSymbolSize(size_t* out, const void* symbol) {
  const auto variable = variableNamed(symbol);
  return variable ? give(out, variable->size()) : noSuchSymbol();
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  if (const cudaError_t error = checkSymbol(symbol, bytes, offset, kind, cudaMemcpyHostToDevice)) return error;
  return cudaMemcpy(inVariable(symbol, offset), from, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  if (const cudaError_t error = checkSymbol(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost)) return error;
  return cudaMemcpy(to, inVariable(symbol, offset), bytes, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy(to, from, bytes, kind);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy2D(to, toPitch, from, fromPitch, width, height, kind);
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t) { return cudaMemcpy3D(copy); }
cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes, cudaStream_t) {
  return cudaMemcpyPeer(to, toDevice, from, fromDevice, bytes);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t) {
  return cudaMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t) { return cudaMemset(to, value, bytes); }
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t) {
  return cudaMemset2D(to, pitch, value, width, height);
}
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t) {
  return cudaMemset3D(to, value, extent);
}

cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, cudaMemLocation to, unsigned, cudaStream_t) {
  return hint(address, bytes, to);
}
cudaError_t cudaMemAdvise(const void* address, size_t bytes, cudaMemoryAdvise, cudaMemLocation) {
  return hint(address, bytes);
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void* address, size_t, unsigned) { return hint(address, 1); }

// Pools keep nothing back.
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return device == 0 ? give(pool, defaultPool()) : validDevice(device);
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) { return cudaDeviceGetDefaultMemPool(pool, device); }
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  return give(pool, std::bit_cast<cudaMemPool_t>(size_t{2}));
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return valid(pool && pool != defaultPool()); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return answer(); }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return answer(); }
