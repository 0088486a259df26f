// The words that decide whether a full stop or a line break ends a sentence.
#pragma once

#include <string_view>

namespace legalrag::scanner {

enum Role : unsigned {
  kAbbreviation = 1,   // its stop ends a sentence only before a kStarter
  kLeading = 2,        // an abbreviation that is always followed by more: "Sr.", "v."
  kTrailing = 4,       // an abbreviation that often comes last: "c.c.", "etc."
  kBeforeNumber = 8,   // an abbreviation before a number, a plain word elsewhere: "No."
  kStarter = 16,       // with a capital, it opens a sentence and is no part of a name
  kJoiner = 32,        // no sentence ends on it: "of", "del"
  kDivision = 64,      // with a number, it labels what follows: "Artículo"
  kOrdinal = 128,      // a number in words, or a Latin suffix, in such a label
};

// The roles of a word given in folded form, without its last full stop.
unsigned roles_of(std::string_view word);

}  // namespace legalrag::scanner
