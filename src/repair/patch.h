#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/finding.h"

namespace warpsafe::repair {

/// New text for files, by absolute path.
using Overlay = std::map<std::string, std::string>;

/// From the overlay, or else from the disk.
std::optional<std::string> textOf(const std::string& path, const Overlay& overlay);

/// The fewest lines that turn the one text of a file into the other.
std::vector<Hunk> hunksBetween(const std::string& path, const std::string& before, const std::string& after);

/// A patch that `git apply` takes. `name` is the file's path in it.
std::string unifiedDiff(const std::string& name, const std::string& before, const std::string& after);

}  // namespace warpsafe::repair
