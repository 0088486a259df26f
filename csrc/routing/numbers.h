// Reads one article number or one step of a path, in tokens that no source or date covers.
#pragma once

#include "routing/scan.h"

namespace legalrag::routing {

class NumberReader {
 public:
  NumberReader(const Text& text, const Coverage& coverage) : text(text), coverage(coverage) {}

  // "42", "31 bis", "124A", "L. 233-3", "treinta y uno", "III".
  Numeral article(int i, bool in_series) const;
  // After a word such as "paragraph": "1", "(a)", "b)", "1-bis", "segundo".
  Numeral label(int i) const;
  Numeral bracketed(int i) const;
  // "segundo", "2e", "2°".
  Numeral ordinal(int i) const;

  bool free(int i) const { return covering(coverage, i) == kFree; }
  bool roman(int i) const;

 protected:
  const Text& text;
  const Coverage& coverage;

 private:
  Numeral digits(int i) const;
  Numeral with_suffixes(Numeral number) const;
};

}  // namespace legalrag::routing
