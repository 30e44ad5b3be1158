#include "lsp/server.h"

#include <llvm/Support/LSP/Transport.h>

#include "lsp/messages.h"
#include "lsp/sound_input.h"
#include "project/repairs.h"
#include "project/sift.h"
#include "report/paths.h"

namespace warpsafe::lsp {
namespace {

using namespace llvm::lsp;
using llvm::json::Object;
using llvm::json::Value;

/// Each costs more than the one before, so it waits until the editor asks for it.
enum class Depth { Findings, Repairs, Reasons };

class Server {
 public:
  Server(Selection selection, CheckOptions options, unsigned jobs, MessageHandler& handler)
      : selection_(std::move(selection)),
        options_(std::move(options)),
        jobs_(jobs),
        publish_(handler.outgoingNotification<PublishDiagnosticsParams>("textDocument/publishDiagnostics")) {
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shutdown);
    handler.method("textDocument/codeAction", this, &Server::codeAction);
    handler.method("textDocument/hover", this, &Server::hover);
    handler.notification("textDocument/didOpen", this, &Server::open);
    handler.notification("textDocument/didChange", this, &Server::change);
    handler.notification("textDocument/didSave", this, &Server::save);
    handler.notification("textDocument/didClose", this, &Server::close);
  }

  bool wasShutDown() const { return wasShutDown_; }

 private:
  struct Document {
    int64_t version = 0;
    std::map<Depth, Report> reports;  ///< For the text as it is now.
  };

  void initialize(const InitializeParams& /*params*/, Callback<Value> reply) {
    Object sync{{"openClose", true}, {"change", static_cast<int>(TextDocumentSyncKind::Full)}, {"save", true}};
    reply(
        Object{{"serverInfo", Object{{"name", "warpsafe"}, {"version", WARPSAFE_VERSION}}},
               {"capabilities", Object{{"textDocumentSync", std::move(sync)},
                                       {"hoverProvider", true},
                                       {"codeActionProvider", Object{{"codeActionKinds", {CodeAction::kQuickFix}}}}}}});
  }

  void shutdown(const NoParams& /*params*/, Callback<std::nullptr_t> reply) {
    wasShutDown_ = true;
    reply(nullptr);
  }

  void open(const DidOpenTextDocumentParams& params) {
    const TextDocumentItem& item = params.textDocument;
    setText(item.uri, item.version, item.text);
    publish(item.uri);
  }

  void change(const DidChangeTextDocumentParams& params) {
    if (!params.contentChanges.empty() && documents_.contains(params.textDocument.uri))
      setText(params.textDocument.uri, params.textDocument.version, params.contentChanges.back().text);
  }

  /// Its parameters are those of a close. Any document may include this one; the cache answers for the rest.
  void save(const DidCloseTextDocumentParams& params) {
    forgetReports();
    if (documents_.contains(params.textDocument.uri)) publish(params.textDocument.uri);
    for (const auto& [uri, document] : documents_)
      if (uri != params.textDocument.uri) publish(uri);
  }

  void close(const DidCloseTextDocumentParams& params) {
    const URIForFile& uri = params.textDocument.uri;
    const auto closed = documents_.extract(uri);
    selection_.overlay.erase(absolutePath(uri.file()));
    if (closed) publish_(PublishDiagnosticsParams(uri, closed.mapped().version));
    save(params);  // What was not saved is gone, for the files that include it too.
  }

  void codeAction(const CodeActionParams& params, Callback<Value> reply) {
    const URIForFile& uri = params.textDocument.uri;
    // Editors ask whenever the cursor moves, and that must not check a file at each keystroke.
    const auto isOurs = [](const Diagnostic& each) { return each.source == "warpsafe"; };
    if (!documents_.contains(uri) ||
        (documents_[uri].reports.empty() && llvm::none_of(params.context.diagnostics, isOurs)))
      return reply(llvm::json::Array());
    SourceText sources(selection_.overlay);
    if (Messages(reportOn(uri, Depth::Findings), uri, sources).findingsIn(params.range).empty())
      return reply(llvm::json::Array());
    reply(Messages(reportOn(uri, Depth::Repairs), uri, sources).quickFixes(params.range));
  }

  void hover(const TextDocumentPositionParams& params, Callback<std::optional<Hover>> reply) {
    const URIForFile& uri = params.textDocument.uri;
    if (!documents_.contains(uri)) return reply(std::nullopt);
    SourceText sources(selection_.overlay);
    reply(Messages(reportOn(uri, Depth::Reasons), uri, sources).hover(params.position));
  }

  void setText(const URIForFile& uri, int64_t version, const std::string& text) {
    documents_[uri].version = version;
    selection_.overlay[absolutePath(uri.file())] = text;
    forgetReports();
  }

  void forgetReports() {
    for (auto& [uri, document] : documents_) document.reports.clear();
  }

  void publish(const URIForFile& uri) {
    SourceText sources(selection_.overlay);
    PublishDiagnosticsParams params(uri, documents_[uri].version);
    params.diagnostics = Messages(reportOn(uri, Depth::Findings), uri, sources).diagnostics();
    publish_(params);
  }

  const Report& reportOn(const URIForFile& uri, Depth depth) {
    const auto [entry, fresh] = documents_[uri].reports.try_emplace(depth);
    if (fresh) entry->second = check(uri.file().str(), depth);
    return entry->second;
  }

  Report check(const std::string& path, Depth depth) {
    selection_.paths = {path};
    options_.explains = depth == Depth::Reasons;
    llvm::Expected<Project> project = openProject(selection_);
    if (!project) return {.failures = {{path, toString(project.takeError())}}};
    for (Unit& unit : project->units) unit.flags = underEnvironment(unit.flags);
    Progress silent;
    Checked checked = checkProject(*project, options_, jobs_, silent);
    SourceText sources(selection_.overlay);
    if (llvm::Error error = sift(checked.report, project->config, sources))
      checked.report.failures.emplace(path, toString(std::move(error)));
    mergeKernels(checked.report);
    if (depth == Depth::Repairs) suggestRepairs(checked, project->config, Effort::Full, jobs_);
    return std::move(checked.report);
  }

  Selection selection_;
  CheckOptions options_;
  unsigned jobs_;
  OutgoingNotification<PublishDiagnosticsParams> publish_;
  std::map<URIForFile, Document> documents_;
  bool wasShutDown_ = false;
};

}  // namespace

int serve(const Selection& selection, const CheckOptions& options, unsigned jobs) {
  auto input = std::make_unique<SoundInput>(stdin);
  SoundInput& messages = *input;
  JSONTransport transport(std::move(input), llvm::outs());
  messages.answerThrough(transport);
  MessageHandler handler(transport);
  Server server(selection, options, jobs, handler);
  return llvm::errorToBool(transport.run(handler)) || !server.wasShutDown() ? 1 : 0;
}

}  // namespace warpsafe::lsp
