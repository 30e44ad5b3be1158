#include "project/result_cache.h"

#include <clang/Basic/Version.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include "frontend/cache_store.h"
#include "frontend/launch/surroundings.h"
#include "project/function_names.h"
#include "report/paths.h"
#include "report/serialize.h"

namespace warpsafe {

using llvm::StringRef;

WARPSAFE_FIELDS(CompileFlags, macros, includeDirs, systemDirs, forcedIncludes, architectures, standard, relocatable,
                fastMath)

namespace {

std::string hashOf(StringRef bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return llvm::utohexstr(hash.high64) + "-" + llvm::utohexstr(hash.low64);
}

/// By its bytes, since a version number stays the same while a rule is mended.
std::string thisProgram() {
  const auto program =
      llvm::MemoryBuffer::getFile("/proc/self/exe", /*IsText=*/false, /*RequiresNullTerminator=*/false);
  std::string identity = hashOf(program ? (*program)->getBuffer() : "") + clang::getClangFullVersion();
  for (const char* searched : {"CPATH", "CPLUS_INCLUDE_PATH"})
    identity += '\0' + llvm::sys::Process::GetEnv(searched).value_or("");
  return identity;
}

std::string keyOf(const CheckOptions& options) {
  static const std::string program = thisProgram();
  const auto& [block, kernelBlocks, explains] = options;
  return program + archive::bytesOf(std::tuple(block.value_or(Shape{}), kernelBlocks, explains));
}

/// All that the analysis is given. It asks nothing about the target, so that is taken off the functions.
std::string keyOf(DeviceCode& code) {
  const auto& [context, module, launches, userFiles, defaultVerdicts, sharedVariables] = code;
  for (llvm::Function& function : *module)
    for (const char* name : {"target-cpu", "target-features"}) function.removeFnAttr(name);
  std::string key;
  llvm::raw_string_ostream bitcode(key);
  llvm::WriteBitcodeToFile(*module, bitcode);
  for (const auto& [kernel, setup, at] : launches)
    archive::write(key, std::tuple(kernel->getName().str(), setup->getName().str(), at));
  std::set<std::string> tables;
  for (const auto& [name, path] : userFiles) tables.insert(archive::bytesOf(std::tuple(name.str(), path)));
  for (const auto& [symbol, it] : sharedVariables)
    tables.insert(archive::bytesOf(std::tuple(symbol.str(), it.name, it.declarations)));
  return key + archive::bytesOf(tables);
}

Report checkAndLabel(DeviceCode& code, const CheckOptions& options) {
  const FunctionNames functions(code);
  Report report = checkDeviceCode(code, options);
  functions.label(report);
  return report;
}

}  // namespace

Report checkOrRecall(DeviceCode& code, const Unit& unit, const CheckOptions& options) {
  if (!unit.cacheHeaders) return checkAndLabel(code, options);
  const std::string key = keyOf(options) + keyOf(code);
  if (const std::optional<CacheEntry> entry = loadCacheEntry(Shelf::Results, key))
    if (std::optional<Report> report = llvm::expectedToOptional(deserializeReport(entry->payload))) return *report;
  Report report = checkAndLabel(code, options);
  storeCacheEntry(Shelf::Results, key, serialize(report));
  return report;
}

std::string resultKey(const Unit& unit, const CheckOptions& options) {
  CompileFlags flags = unit.flags;
  flags.architectures = {unit.architecture};
  const auto& [used, defined] = unit.surroundings;
  return keyOf(options) + archive::bytesOf(std::tuple(used, defined)) +
         archive::bytesOf(std::tuple(unit.path, flags, unit.toolkit.root, unit.toolkit.major, unit.toolkit.minor));
}

Result keepResult(const Unit& unit, const CheckOptions& options, const Report& report,
                  llvm::ArrayRef<Fingerprints> inputs) {
  Result result{.report = serialize(report)};
  for (const Fingerprints& table : inputs) {
    for (const auto& [path, fingerprint] : table)
      if (fingerprint.kind == Fingerprint::Kind::Content) result.sources.insert(absolutePath(path));
    const std::string bytes = archive::bytesOf(table);
    const std::string& hash = result.inputs.emplace_back(hashOf(bytes));
    if (unit.cacheHeaders && !loadCacheEntry(Shelf::Results, hash)) storeCacheEntry(Shelf::Results, hash, bytes);
  }
  if (unit.cacheHeaders) storeCacheEntry(Shelf::Results, resultKey(unit, options), archive::bytesOf(result));
  return result;
}

std::optional<Result> ResultCache::find(const Unit& unit, const CheckOptions& options) {
  if (!unit.cacheHeaders) return std::nullopt;
  if (!files_) files_ = createFileSystem(unit);
  const std::optional<CacheEntry> entry = loadCacheEntry(Shelf::Results, resultKey(unit, options));
  std::optional<Result> result = entry ? archive::valueOf<Result>(entry->payload) : std::nullopt;
  if (result && llvm::all_of(result->inputs, [&](const std::string& hash) { return areUnchanged(hash); }))
    return result;
  return std::nullopt;
}

bool ResultCache::areUnchanged(const std::string& hash) {
  const auto [known, fresh] = tables_.try_emplace(hash, false);
  if (!fresh) return known->second;
  const std::optional<CacheEntry> entry = loadCacheEntry(Shelf::Results, hash);
  const std::optional<Fingerprints> table = entry ? archive::valueOf<Fingerprints>(entry->payload) : std::nullopt;
  if (!table) return false;
  for (const auto& [path, old] : *table) {
    if (const auto seen = confirmed_.find(path); seen != confirmed_.end() && seen->second == old) continue;
    if (!isUnchanged(*files_, path, old)) return false;
    confirmed_[path] = old;
  }
  return known->second = true;
}

}  // namespace warpsafe
