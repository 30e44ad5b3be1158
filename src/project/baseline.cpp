#include "project/baseline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include "frontend/whole_file.h"
#include "report/paths.h"
#include "report/rules.h"
#include "report/spelling.h"
#include "report/summary.h"

namespace warpsafe {
namespace {

using llvm::StringRef;
namespace json = llvm::json;

constexpr int kVersion = 1;

llvm::Expected<std::pair<Identity, Level>> readEntry(const json::Value& value) {
  Identity it;
  std::string level;
  json::Path::Root root("an entry");
  json::ObjectMapper fields(value, root);
  if (!(fields && fields.map("file", it.file) && fields.map("function", it.function) && fields.map("rule", it.rule) &&
        fields.map("code", it.code) && fields.map("level", level)))
    return root.getError();
  std::vector<StringRef> rules = ruleNames();
  rules.push_back(kUndecided.name);
  if (!llvm::is_contained(rules, it.rule)) return llvm::createStringError(unknownName("rule", it.rule, rules));
  for (const Level each : {Level::Note, Level::Warning, Level::Error})
    if (nameOf(each) == level) return std::pair(it, each);
  return llvm::createStringError("unknown level '" + level + "'");
}

llvm::Error cannotRead(const std::string& path, const llvm::Twine& reason) {
  return llvm::createStringError("cannot read the baseline " + displayPath(path) + ": " + reason);
}

/// The text as each side of a merge has it, or nothing if it holds no conflict.
std::vector<std::string> sidesOfConflict(StringRef text) {
  enum class Part { Both, Ours, Ancestor, Theirs };
  std::string ours, theirs;
  bool hasConflict = false;
  Part part = Part::Both;
  for (const StringRef line : llvm::split(text, '\n')) {
    if (const auto next = llvm::StringSwitch<std::optional<Part>>(line)
                              .StartsWith("<<<<<<<", Part::Ours)
                              .StartsWith("|||||||", Part::Ancestor)
                              .StartsWith("=======", Part::Theirs)
                              .StartsWith(">>>>>>>", Part::Both)
                              .Default(std::nullopt)) {
      part = *next;
      hasConflict |= part == Part::Ours;
      continue;
    }
    if (part == Part::Both || part == Part::Ours) ours += line;
    if (part == Part::Both || part == Part::Theirs) theirs += line;
  }
  return hasConflict ? std::vector{ours, theirs} : std::vector<std::string>();
}

}  // namespace

StringRef Baseline::folder() const { return llvm::sys::path::parent_path(path_); }

llvm::Expected<Baseline> Baseline::load(const std::string& path, Damage damage) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return cannotRead(path, file.getError().message());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  const std::vector<std::string> sides = sidesOfConflict(text);
  if (sides.empty() && !text.trim().empty()) return parse(path, text);
  if (damage == Damage::Refuse)
    return cannotRead(path, llvm::Twine(sides.empty() ? "it is empty" : "it holds a merge conflict") +
                                "; --write-baseline writes it anew");
  // A call that checks only some files must not lose the entries of the others.
  Baseline merged(path);
  for (const std::string& side : sides) {
    if (llvm::errorToBool(json::parse(side).takeError())) continue;
    llvm::Expected<Baseline> own = parse(path, side);
    if (!own) return own.takeError();
    Entries both;
    std::ranges::set_union(merged.entries_, own->entries_, std::inserter(both, both.end()));
    merged.entries_ = std::move(both);
  }
  return merged;
}

llvm::Expected<Baseline> Baseline::parse(const std::string& path, StringRef text) {
  const auto refuse = [&](const llvm::Twine& reason) { return cannotRead(path, reason); };
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value) return refuse(toString(value.takeError()));
  const json::Object* top = value->getAsObject();
  if (!top || !top->getInteger("version")) return refuse("it has no version, so it is no baseline");
  if (top->getInteger("version") != kVersion)
    return refuse("it is of a later format than this warpsafe reads, which is version " + llvm::Twine(kVersion));
  const json::Array* findings = top->getArray("findings");
  if (!findings) return refuse("it has no list of findings");
  Baseline baseline(path);
  for (const json::Value& each : *findings) {
    auto entry = readEntry(each);
    if (!entry) return refuse(toString(entry.takeError()));
    baseline.entries_.insert(std::move(*entry));
  }
  return baseline;
}

void Baseline::hide(Report& report, SourceText& sources) const {
  auto unused = entries_;
  const auto claim = [&](const Identity& identity, Level level) {
    const auto entry = unused.lower_bound({identity, level});
    return entry != unused.end() && entry->first == identity && (unused.erase(entry), true);
  };
  std::vector<Finding> fresh;
  for (const Finding* finding : shownFindings(report, /*notes=*/true)) {
    if (finding->level != Level::Note && claim(identityOf(*finding, folder(), sources), finding->level))
      ++report.known;
    else
      fresh.push_back(*finding);
  }
  report.findings = std::move(fresh);
  for (const auto& [site, verdict] : undecidedSites(report))
    report.sites[site].isWaived = claim(identityOf(site, *verdict, folder(), sources), Level::Note);
}

void Baseline::update(Report report, bool withUndecided, llvm::function_ref<bool(const std::string&)> isReplaced,
                      SourceText& sources) {
  std::erase_if(entries_, [&](const auto& entry) {
    return (withUndecided || entry.first.rule != kUndecided.name) &&
           isReplaced(absolutePath(entry.first.file, folder()));
  });
  hide(report, sources);
  for (const Finding* finding : shownFindings(report, /*notes=*/false))
    entries_.emplace(identityOf(*finding, folder(), sources), finding->level);
  for (const auto& [site, verdict] : undecidedSites(report))
    if (withUndecided) entries_.emplace(identityOf(site, *verdict, folder(), sources), Level::Note);
}

llvm::Error Baseline::save() const {
  // One entry to a line, in order, so that branches merge.
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "{\n  \"version\": " << kVersion << ",\n  \"findings\": [";
  llvm::ListSeparator comma(",");
  for (const auto& [it, level] : entries_) {
    json::OStream line(out << comma << "\n    ");
    line.object([&] {
      line.attribute("file", it.file);
      line.attribute("function", it.function);
      line.attribute("rule", it.rule);
      line.attribute("level", nameOf(level));
      line.attribute("code", it.code);
    });
  }
  out << "\n  ]\n}\n";
  if (llvm::Error error = writeWholeFile(path_, text))
    return llvm::createStringError("cannot write the baseline " + displayPath(path_) + ": " +
                                   toString(std::move(error)));
  return llvm::Error::success();
}

}  // namespace warpsafe
