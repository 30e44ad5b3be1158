#pragma once

#include "frontend/slips/parsed_tokens.h"

namespace warpsafe {

/// nvcc reads a template again for each instance, when it knows what each name is. Clang has read `s.f<2>(x)` as two
/// comparisons by then, and what it says of that varies. So any error, here one about the tokens from `first` to
/// `last`, only names the statement to look at.
void addTemplateKeywords(ParsedTokens& tokens, size_t first, size_t last);

}  // namespace warpsafe
