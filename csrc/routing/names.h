// Where the name of an instrument begins and ends, and what qualifies it.
#pragma once

#include "routing/scan.h"

namespace legalrag::routing {

class NameReader {
 protected:
  static constexpr int kLongestName = 32;  // tokens

  NameReader(const Text& text, const Patterns& patterns, const Gazetteer& gazetteer)
      : text(text), patterns(patterns), gazetteer(gazetteer) {}

  bool keyword(int i) const;
  NameMatch name_at(int i) const;
  bool starts_citation(int i) const;
  void read_place_after(Source& source) const;
  // "Equality Act 2019", "Código Penal de 1973", "Companies Act (1985)".
  void read_date_after(Source& source) const;
  int year_end(int i) const;
  // Past "(Specific Duties) Regulations 2011", or zero.
  int longer_title_end(int i) const;
  // A capital "The" within a sentence opens a title, which runs up to its number and may hold the
  // titles of other Acts. Returns the end of "The ... Regulations 2017" before "(S.I. 2017/1011)", or zero.
  int numbered_title_end(int i) const;
  // How far back the words before token `i` belong to a name that goes on at `i`.
  int name_start(int i, bool in_capitals) const;
  // Past the words of a name such as "Ley de Derechos del Teletrabajo".
  int words_end(int i, bool in_capitals) const;

  const Text& text;
  const Patterns& patterns;
  const Gazetteer& gazetteer;
  int floor = 0;  // the end of the last thing found
};

}  // namespace legalrag::routing
