// Registering and launching kernels.
#include <cstring>
#include <map>
#include <mutex>
#include <span>

#include "report/archive.h"
#include "runtime/allocations.h"
#include "runtime/api/api.h"
#include "runtime/exec/launcher.h"
#include "runtime/session.h"

using namespace warpsafe;
using namespace warpsafe::rt;

namespace {

struct Registered {
  const Program* program;
  const Kernel* kernel;
  Entry entry;
  size_t staticBytes = 0;
  size_t maxDynamicBytes = 0;
  int carveout = cudaSharedmemCarveoutDefault;
};

struct Variable {
  std::span<char> bytes;
  std::string first;  ///< What it held at the start, up to the last byte that is not zero.
};

struct Registry {
  std::mutex mutex;
  std::map<const ModuleImage*, Program> programs;
  std::map<const void*, Registered> kernels;
  std::map<const void*, Variable> variables;  ///< By the host's stand-in.
};

Registry& registry() {
  static auto& instance = *new Registry;
  return instance;
}

const Program& load(const ModuleImage* image) {
  const auto [known, fresh] = registry().programs.try_emplace(image);
  if (!fresh) return known->second;
  llvm::StringRef bytes(image->program, image->programBytes);
  if (!archive::read(bytes, known->second)) stopProgram("the program was built by another version; build it again", 2);
  for (size_t index = 0; index < image->globalCount; ++index) adopt(image->globals[index], MemoryKind::Variable);
  setArchitecture(known->second.architecture);
  return known->second;
}

Registered* find(const void* stub) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kernels.find(stub);
  return found == registry().kernels.end() ? nullptr : &found->second;
}

cudaError_t noSuchKernel(const void* stub) {
  return answer(stub ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction);
}

int blocksPerMultiprocessor(const Registered& kernel, size_t threads, size_t dynamicBytes) {
  const cudaDeviceProp& device = deviceProperties();
  constexpr size_t kAllocationUnit = 128;
  if (threads > kMaxBlockThreads || dynamicBytes > kernel.maxDynamicBytes) return 0;
  return std::min<size_t>(
      {static_cast<size_t>(device.maxBlocksPerMultiProcessor),
       device.maxThreadsPerMultiProcessor / llvm::alignTo(threads, kLanes),
       device.sharedMemPerMultiprocessor /
           llvm::alignTo(kernel.staticBytes + dynamicBytes + device.reservedSharedMemPerBlock, kAllocationUnit)});
}

bool isWithin(const Dimensions& size, const int* limits) {
  return llvm::all_of(llvm::enumerate(size),
                      [&](auto axis) { return axis.value() - 1 < uint32_t(limits[axis.index()]); });
}

cudaError_t launch(const void* stub, dim3 gridSize, dim3 blockSize, void** arguments, size_t dynamicBytes,
                   bool cooperative) {
  const Registered* kernel = find(stub);
  if (!kernel) return noSuchKernel(stub);
  const Grid grid{kernel->program,
                  kernel->kernel,
                  kernel->entry,
                  {gridSize.x, gridSize.y, gridSize.z},
                  {blockSize.x, blockSize.y, blockSize.z},
                  static_cast<uint32_t>(dynamicBytes)};
  if (!isWithin(grid.gridSize, deviceProperties().maxGridSize) ||
      !isWithin(grid.blockSize, deviceProperties().maxThreadsDim) || grid.threads() > kernel->kernel->maxThreads)
    return valid(false);  // CUDA 13 no longer says `cudaErrorInvalidConfiguration`.
  const uint64_t resident = kMultiprocessors * blocksPerMultiprocessor(*kernel, grid.threads(), grid.dynamicBytes);
  if (resident == 0 || (!arguments && !grid.kernel->parameters.empty())) return valid(false);
  // A GPU gives a thread 512 KiB. The checks keep some state of their own beside that.
  if (grid.kernel->frameBytes > 1 << 20) return valid(false);
  if (cooperative && volume(grid.gridSize) > resident) return answer(cudaErrorCooperativeLaunchTooLarge);
  if (const cudaError_t earlier = answer()) return earlier;

  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  const std::vector<Parameter>& parameters = grid.kernel->parameters;
  std::vector<Line> packed(
      parameters.empty() ? 1 : (parameters.back().offset + parameters.back().bytes) / sizeof(Line) + 1);
  auto* bytes = reinterpret_cast<std::byte*>(packed.data());
  for (const auto [index, parameter] : llvm::enumerate(parameters))
    std::memcpy(bytes + parameter.offset, arguments[index], parameter.bytes);

  // As on a GPU, a kernel's failure shows in the next call.
  switch (runGrid(grid, bytes, resident, cooperative)) {
    case Ending::Finished:
      break;
    case Ending::AssertionFailed:
      failDevice(cudaErrorAssert);
      break;
    case Ending::Trapped:
      failDevice(cudaErrorLaunchFailure);
      break;
    case Ending::BadAddress:
      failDevice(cudaErrorIllegalAddress);
      break;
    case Ending::Misaligned:
      failDevice(cudaErrorMisalignedAddress);
      break;
    case Ending::Deadlocked:
      stopProgram(grid.kernel->name + " can never finish", 1);
  }
  return cudaSuccess;
}

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t dynamicBytes;
  cudaStream_t stream;
};

/// A stack, since a launch's arguments may launch kernels too.
llvm::SmallVector<Configuration, 4>& configurations() {
  static thread_local llvm::SmallVector<Configuration, 4> stack;
  return stack;
}

}  // namespace

std::optional<std::span<char>> warpsafe::rt::variableNamed(const void* symbol) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().variables.find(symbol);
  return found == registry().variables.end() ? std::nullopt : std::optional(found->second.bytes);
}

void warpsafe::rt::resetVariables() {
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [bytes, first] : llvm::make_second_range(registry().variables))
    for (size_t index = 0; index < bytes.size(); ++index)
      // A constant lies in memory that cannot be written.
      if (const char byte = index < first.size() ? first[index] : '\0'; bytes[index] != byte) bytes[index] = byte;
}

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier): Clang's host code calls these.
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) { return static_cast<void**>(wrapper); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void**, const void* stub, const KernelImage* image) {
  if (!image) return;
  const std::scoped_lock lock(registry().mutex);
  const Program& program = load(image->module);
  Registered kernel{&program, &program.kernels[image->index], image->entry};
  for (const uint32_t variable : kernel.kernel->variables) kernel.staticBytes += program.variables[variable - 1].bytes;
  kernel.maxDynamicBytes = std::max(deviceProperties().sharedMemPerBlock, kernel.staticBytes) - kernel.staticBytes;
  registry().kernels.try_emplace(stub, kernel);
}

void __cudaRegisterVar(void**, char* standIn, char* ofThisFile, char* ofAllFiles, int, size_t bytes) {
  char* variable = ofThisFile ? ofThisFile : ofAllFiles;
  if (!variable) return;
  if (standIn != variable) adopt(spanOf(standIn, bytes), MemoryKind::StandIn);
  adopt(spanOf(variable, bytes), MemoryKind::Variable);
  const std::scoped_lock lock(registry().mutex);
  registry().variables[standIn] = {{variable, bytes}, llvm::StringRef(variable, bytes).rtrim('\0').str()};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t dynamicBytes, cudaStream_t stream) {
  configurations().push_back({grid, block, dynamicBytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* dynamicBytes, cudaStream_t* stream) {
  if (configurations().empty()) return cudaErrorMissingConfiguration;
  const Configuration top = configurations().pop_back_val();
  std::tie(*grid, *block, *dynamicBytes, *stream) = std::tie(top.grid, top.block, top.dynamicBytes, top.stream);
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
#pragma GCC visibility pop

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t dynamicBytes,
                             cudaStream_t) {
  return launch(stub, grid, block, arguments, dynamicBytes, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t dynamicBytes,
                                        cudaStream_t) {
  return launch(stub, grid, block, arguments, dynamicBytes, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub, void** arguments) {
  if (!config) return valid(false);
  bool cooperative = false;
  for (const auto& [id, padding, value] : llvm::ArrayRef(config->attrs, config->numAttrs)) {
    cooperative |= id == cudaLaunchAttributeCooperative && value.cooperative;
    if (id == cudaLaunchAttributeClusterDimension && value.clusterDim.x * value.clusterDim.y * value.clusterDim.z > 1)
      refuse("a launch with thread block clusters");
  }
  return launch(stub, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, cooperative);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* out, const void* stub) {
  constexpr int kRegisters = 32;
  const Registered* kernel = find(stub);
  if (!kernel) return noSuchKernel(stub);
  const int architecture = kernel->program->architecture;
  return give(out, cudaFuncAttributes{.sharedSizeBytes = kernel->staticBytes,
                                      .maxThreadsPerBlock = static_cast<int>(kernel->kernel->maxThreads),
                                      .numRegs = kRegisters,
                                      .ptxVersion = architecture,
                                      .binaryVersion = architecture,
                                      .maxDynamicSharedSizeBytes = static_cast<int>(kernel->maxDynamicBytes),
                                      .preferredShmemCarveout = kernel->carveout});
}

cudaError_t cudaFuncGetName(const char** out, const void* stub) {
  const Registered* kernel = find(stub);
  return kernel ? give(out, kernel->kernel->symbol.c_str()) : noSuchKernel(stub);
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  Registered* kernel = find(stub);
  if (!kernel) return noSuchKernel(stub);
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
    return value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared
               ? give(&kernel->carveout, value)
               : valid(false);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
    return valid(attribute > cudaFuncAttributeMaxDynamicSharedMemorySize && attribute < cudaFuncAttributeMax);
  if (value < 0 || value + kernel->staticBytes > deviceProperties().sharedMemPerBlockOptin) return valid(false);
  return give(&kernel->maxDynamicBytes, value);
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache cache) {
  return find(stub) ? valid(cache <= cudaFuncCachePreferEqual) : noSuchKernel(stub);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* out, const void* stub, int threads,
                                                          size_t dynamicBytes) {
  const Registered* kernel = find(stub);
  if (!kernel) return noSuchKernel(stub);
  return threads > 0 ? give(out, blocksPerMultiprocessor(*kernel, threads, dynamicBytes)) : valid(false);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* out, const void* stub, int threads,
                                                                   size_t dynamicBytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, stub, threads, dynamicBytes);
}
