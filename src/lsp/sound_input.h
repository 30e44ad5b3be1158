#pragma once

#include <llvm/Support/LSP/Transport.h>

namespace warpsafe::lsp {

/// Passes on only the messages that LLVM's transport can take. It ends the session at one that is no JSON-RPC, and its
/// parser has no bound on its recursion. Any other is answered with an error.
class SoundInput : public llvm::lsp::JSONTransportInput {
 public:
  explicit SoundInput(std::FILE* file) : file_(file) {}

  void answerThrough(llvm::lsp::JSONTransport& transport) { transport_ = &transport; }

  bool hasError() const override { return file_.hasError(); }
  bool isEndOfInput() const override { return file_.isEndOfInput(); }
  llvm::LogicalResult readDelimitedMessage(std::string& /*text*/) override { return llvm::failure(); }
  llvm::LogicalResult readStandardMessage(std::string& text) override;

 private:
  llvm::lsp::JSONTransportInputOverFile file_;
  llvm::lsp::JSONTransport* transport_ = nullptr;
};

}  // namespace warpsafe::lsp
