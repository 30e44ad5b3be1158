#include "lsp/sound_input.h"

namespace warpsafe::lsp {
namespace {

using llvm::lsp::ErrorCode;
namespace json = llvm::json;

constexpr int kMaxDepth = 256;

bool nestsTooDeeply(llvm::StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < text.size() && depth <= kMaxDepth; ++at) {
    const char letter = text[at];
    if (inString && letter == '\\') ++at;
    if (letter == '"') inString = !inString;
    if (!inString) depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
  }
  return depth > kMaxDepth;
}

}  // namespace

llvm::LogicalResult SoundInput::readStandardMessage(std::string& text) {
  if (llvm::failed(file_.readStandardMessage(text))) return llvm::failure();
  const auto refuse = [&](json::Value id, ErrorCode code, const std::string& reason) {
    transport_->reply(std::move(id), llvm::make_error<llvm::lsp::LSPError>(reason, code));
    return llvm::failure();
  };
  if (nestsTooDeeply(text))
    return refuse(nullptr, ErrorCode::ParseError,
                  "the message is nested more than " + std::to_string(kMaxDepth) + " deep");
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value) return refuse(nullptr, ErrorCode::ParseError, toString(value.takeError()));
  const json::Object* message = value->getAsObject();
  const json::Value* id = message ? message->get("id") : nullptr;
  const bool isAnswer = id && (message->get("result") || message->get("error"));
  if (message && message->getString("jsonrpc") == "2.0" && (message->getString("method") || isAnswer))
    return llvm::success();
  return refuse(id ? *id : nullptr, ErrorCode::InvalidRequest, "the message is no request of JSON-RPC 2.0");
}

}  // namespace warpsafe::lsp
