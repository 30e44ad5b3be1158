#include "lowering/relocatable.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

#include "lowering/backend.h"
#include "report/archive.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

constexpr StringLiteral kSection = ".warpsafe.device";

/// The bitcode, the user's files and the architecture.
using Packed = std::tuple<std::string, std::map<std::string, std::string>, unsigned>;

Error collect(MemoryBufferRef file, std::string& packed) {
  Expected<std::unique_ptr<object::Binary>> binary = object::createBinary(file);
  // The linker takes scripts too, and will say so if this is none.
  if (!binary) return consumeError(binary.takeError()), Error::success();
  if (const auto* library = dyn_cast<object::Archive>(binary->get())) {
    Error listing = Error::success();
    for (const object::Archive::Child& member : library->children(listing)) {
      Expected<MemoryBufferRef> bytes = member.getMemoryBufferRef();
      if (Error error = bytes ? collect(*bytes, packed) : bytes.takeError()) return error;
    }
    return listing;
  }
  if (const auto* object = dyn_cast<object::ObjectFile>(binary->get()))
    for (const object::SectionRef& section : object->sections())
      if (expectedToOptional(section.getName()) == kSection)
        packed += expectedToOptional(section.getContents()).value_or("");
  return Error::success();
}

}  // namespace

Expected<std::string> packDevice(const DeviceCode& code, unsigned architecture) {
  Packed packed;
  auto& [bitcode, files, number] = packed;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*code.module, stream);
  for (const auto& [name, path] : code.userFiles) files.emplace(name, path);
  number = architecture;
  std::string bytes;
  archive::write(bytes, packed);
  Module carrier("device", *code.context);
  retargetToHost(carrier);
  embedBufferInModule(carrier, {bytes, ""}, kSection);
  return emitObject(carrier, 0);
}

Expected<std::string> packedIn(StringRef path) {
  const auto file = MemoryBuffer::getFile(path);
  if (!file) return createFileError(path, file.getError());
  std::string packed;
  if (Error error = collect(**file, packed)) return createFileError(path, std::move(error));
  return packed;
}

Expected<Relocatable> linkPacked(StringRef packed) {
  Relocatable all{.code = {.context = std::make_unique<LLVMContext>()}};
  while (!packed.empty()) {
    Packed next;
    if (!archive::read(packed, next)) return createStringError("an object file's device code is damaged");
    const auto& [bitcode, files, architecture] = next;
    Expected<std::unique_ptr<Module>> module = parseBitcodeFile({bitcode, ""}, *all.code.context);
    if (!module) return module.takeError();
    for (const auto& [name, path] : files) all.code.userFiles[name] = path;
    all.architecture = architecture;
    if (!all.code.module)
      all.code.module = std::move(*module);
    else if (Linker::linkModules(*all.code.module, std::move(*module)))
      return createStringError("the device code does not link");
  }
  return all;
}

}  // namespace warpsafe::lowering
