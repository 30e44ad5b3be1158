#include "frontend/file_system.h"

#include <utility>

#include "frontend/respell.h"

namespace warpsafe {
namespace {

struct BuiltinHeader {
  llvm::StringRef name;
  llvm::StringRef text;
};

constexpr BuiltinHeader kBuiltinHeaders[] = {
#include "builtin_headers.inc"
};

class RespellingFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  RespellingFileSystem(FileSystemPtr base, std::string toolkit)
      : ProxyFileSystem(std::move(base)), toolkit_(std::move(toolkit)) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file || path.str().starts_with(toolkit_)) return file;
    return std::make_unique<Source>(std::move(*file));
  }

 private:
  class Source : public llvm::vfs::File {
   public:
    explicit Source(std::unique_ptr<File> file) : file_(std::move(file)) {}
    llvm::ErrorOr<llvm::vfs::Status> status() override { return file_->status(); }
    std::error_code close() override { return file_->close(); }

    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t size,
                                                                 bool /*nullTerminated*/, bool isVolatile) override {
      auto buffer = file_->getBuffer(name, size, true, isVolatile);
      const auto mended = buffer ? respellForClang((*buffer)->getBuffer()) : std::nullopt;
      if (mended) return llvm::MemoryBuffer::getMemBufferCopy(*mended, name);
      return buffer;
    }

   private:
    std::unique_ptr<File> file_;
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
  for (const auto& [path, text] : unit.overlay) memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(memory);
  return llvm::makeIntrusiveRefCnt<RespellingFileSystem>(both, unit.toolkit.includeDir());
}

}  // namespace warpsafe
