#include "frontend/file_system.h"

#include <utility>

#include "frontend/late_macros.h"
#include "frontend/respell.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

struct BuiltinHeader {
  llvm::StringRef name;
  llvm::StringRef text;
};

constexpr BuiltinHeader kBuiltinHeaders[] = {
#include "builtin_headers.inc"
};

/// An overlay names a file by its real path, and must stand in for it under any other name too.
class LinkFollowingFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  LinkFollowingFileSystem(FileSystemPtr base, const Unit& unit) : ProxyFileSystem(std::move(base)) {
    for (const auto& [path, text] : unit.overlay) overlaid_.push_back(path);
  }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    return ProxyFileSystem::status(resolve(path.str()));
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    return ProxyFileSystem::openFileForRead(resolve(path.str()));
  }

 private:
  std::string resolve(const std::string& path) const {
    const std::string real = overlaid_.empty() ? path : absolutePath(path);
    return llvm::is_contained(overlaid_, real) ? real : path;
  }

  std::vector<std::string> overlaid_;
};

class RespellingFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  RespellingFileSystem(FileSystemPtr base, std::string toolkit)
      : ProxyFileSystem(std::move(base)), toolkit_(std::move(toolkit)) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    const bool isCurand = path.str().ends_with("/curand_mtgp32_kernel.h");
    if (!file || (!isCurand && path.str().starts_with(toolkit_))) return file;
    return std::make_unique<Source>(std::move(*file), isCurand ? dropCoordinateDeclarations : respellForClang);
  }

 private:
  class Source : public llvm::vfs::File {
   public:
    using Respell = decltype(&respellForClang);

    Source(std::unique_ptr<File> file, Respell respell) : file_(std::move(file)), respell_(respell) {}
    llvm::ErrorOr<llvm::vfs::Status> status() override { return file_->status(); }
    std::error_code close() override { return file_->close(); }

    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t size,
                                                                 bool /*nullTerminated*/, bool isVolatile) override {
      auto buffer = file_->getBuffer(name, size, true, isVolatile);
      const auto mended = buffer ? respell_((*buffer)->getBuffer()) : std::nullopt;
      if (mended) return llvm::MemoryBuffer::getMemBufferCopy(*mended, name);
      return buffer;
    }

   private:
    std::unique_ptr<File> file_;
    Respell respell_;
  };

  std::string toolkit_;
};

}  // namespace

FileSystemPtr withFile(FileSystemPtr base, llvm::StringRef path, std::unique_ptr<llvm::MemoryBuffer> text) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(path, 0, std::move(text));
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(base));
  both->pushOverlay(memory);
  return both;
}

FileSystemPtr createFileSystem(const Unit& unit) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const BuiltinHeader& header : kBuiltinHeaders)
    memory->addFile(kBuiltinDir + "/" + header.name, 0, llvm::MemoryBuffer::getMemBuffer(header.text));
  if (const SortedMacros macros = sortMacros(unit.flags); !macros.headerPath.empty())
    memory->addFile(macros.headerPath, 0, llvm::MemoryBuffer::getMemBufferCopy(macros.headerText));
  for (const auto& [path, text] : unit.overlay) memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(memory);
  return llvm::makeIntrusiveRefCnt<RespellingFileSystem>(llvm::makeIntrusiveRefCnt<LinkFollowingFileSystem>(both, unit),
                                                         unit.toolkit.includeDir());
}

}  // namespace warpsafe
