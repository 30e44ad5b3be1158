#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>

#include "report/paths.h"
#include "report/render.h"
#include "report/rules.h"
#include "report/source_text.h"
#include "report/summary.h"

namespace warpsafe {
namespace {

using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;

std::string validUtf8(StringRef text) { return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text); }

Object message(StringRef text) { return Object{{"text", validUtf8(text)}}; }

/// SARIF counts columns in UTF-16 code units.
size_t columnsIn(StringRef text) {
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(validUtf8(text), units);
  return units.size();
}

std::string uriOf(StringRef path) {
  std::string uri = path.starts_with("/") ? "file://" : "";
  for (const char c : path)
    uri += llvm::isAlnum(c) || StringRef("/-._~").contains(c) ? std::string(1, c) : "%" + llvm::toHex(StringRef(&c, 1));
  return uri;
}

Object artifactAt(StringRef file) {
  const std::string path = displayPath(file);
  Object artifact{{"uri", uriOf(path)}};
  if (!path.starts_with('/')) artifact["uriBaseId"] = "%SRCROOT%";
  return artifact;
}

Object location(const Label& label, SourceText& sources) {
  Object region{{"startLine", std::max(1U, label.at.line)}};
  if (const std::optional<SourceLine> line = sources.lineAt(label.at)) {
    const size_t start = columnsIn(line->before) + 1;
    region["startColumn"] = start;
    region["endColumn"] = start + columnsIn(line->token);
  }
  Object result{
      {"physicalLocation", Object{{"artifactLocation", artifactAt(label.at.file)}, {"region", std::move(region)}}}};
  if (!label.text.empty()) result["message"] = message(label.text);
  return result;
}

Array fixes(const Repair& repair) {
  std::map<std::string, Array> replacements;
  for (const Hunk& hunk : repair.hunks) {
    const std::string text = llvm::join(hunk.added, "");
    if (!llvm::json::isUTF8(text)) return {};  // SARIF cannot carry it, and a mended copy would damage the file.
    Object region{
        {"startLine", hunk.line}, {"startColumn", 1}, {"endLine", hunk.line + hunk.removed.size()}, {"endColumn", 1}};
    replacements[hunk.file].push_back(Object{{"deletedRegion", std::move(region)}, {"insertedContent", message(text)}});
  }
  Array changes;
  for (auto& [file, each] : replacements)
    changes.push_back(Object{{"artifactLocation", artifactAt(file)}, {"replacements", std::move(each)}});
  if (changes.empty()) return {};
  return Array{Object{{"description", message(repair.summary)}, {"artifactChanges", std::move(changes)}}};
}

Object result(const Finding& finding, SourceText& sources) {
  std::string text = finding.message;
  for (const std::string& line : finding.witness) text += "\nwitness: " + line;
  if (!finding.help.empty()) text += "\nhelp: " + finding.help;
  Array related;
  for (const Label& label : finding.related) {
    Object place = location(label, sources);
    place["id"] = related.size();
    related.push_back(std::move(place));
  }
  Object result{{"ruleId", nameOf(finding.rule)},
                {"ruleIndex", static_cast<int>(finding.rule)},
                {"level", nameOf(finding.level)},
                {"message", message(text)},
                {"locations", Array{location(finding.primary, sources)}},
                {"relatedLocations", std::move(related)},
                {"occurrenceCount", finding.count}};
  if (Array all = fixes(finding.repair); !all.empty()) result["fixes"] = std::move(all);
  return result;
}

Array results(const Report& report, const RenderOptions& options) {
  SourceText sources;
  Array all;
  for (const Finding* finding : shownFindings(report, options.notes)) all.push_back(result(*finding, sources));
  if (!options.strict) return all;
  // "open" is SARIF's kind for what a proof-based tool could not decide. It goes with the level "none".
  for (const Label& site : undecidedSites(report))
    all.push_back(Object{{"ruleId", kUndecidedRule},
                         {"kind", "open"},
                         {"level", "none"},
                         {"message", message(site.text)},
                         {"locations", Array{location({.at = site.at}, sources)}}});
  return all;
}

Object tool() {
  Array rules;
  const auto add = [&](const RuleInfo& rule) {
    rules.push_back(Object{{"id", rule.name}, {"shortDescription", message(rule.description)}});
  };
  llvm::for_each(kRules, add);
  add({kUndecidedRule, "A site could be neither proved nor refuted."});
  return Object{{"driver", Object{{"name", "warpsafe"}, {"version", WARPSAFE_VERSION}, {"rules", std::move(rules)}}}};
}

Object properties(const Report& report) {
  Object summary;
  for (const SiteKindInfo& info : kSiteKinds) {
    const Tally counts = tally(report, info.kind);
    summary[info.key] = Object{{"proved", counts.proved}, {"refuted", counts.refuted}, {"undecided", counts.undecided}};
  }
  Array assumptions;
  for (const std::string& assumption : report.assumptions) assumptions.push_back(validUtf8(assumption));
  assumptions.push_back(kNotChecked);
  return Object{{"files", Object{{"checked", report.filesChecked}, {"failed", report.filesFailed}}},
                {"summary", std::move(summary)},
                {"kernels", report.kernels},
                {"notes", countFindings(report, Level::Note)},
                {"architectures", Array(report.architectures)},
                {"assumptions", std::move(assumptions)}};
}

}  // namespace

void renderSarif(const Report& report, const RenderOptions& options, llvm::raw_ostream& out) {
  const std::string root = uriOf(StringRef(absolutePath(".")).rtrim('/').str() + "/");
  Object run{{"tool", tool()},
             {"invocations", Array{Object{{"executionSuccessful", report.filesFailed == 0}}}},
             {"originalUriBaseIds", Object{{"%SRCROOT%", Object{{"uri", root}}}}},
             {"columnKind", "utf16CodeUnits"},
             {"results", results(report, options)}};
  if (options.verdicts) run["properties"] = properties(report);
  llvm::json::OStream(out, 2).value(Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                           {"version", "2.1.0"},
                                           {"runs", Array{std::move(run)}}});
  out << '\n';
}

}  // namespace warpsafe
