// Reads the steps within an article: "42.1 b)", "(1)(a)", "commi 1 e 2", "deuxième alinéa".
#pragma once

#include <cstdlib>

#include "routing/numbers.h"

namespace legalrag::routing {

using Path = std::vector<std::string>;
constexpr std::size_t kDeepest = 8, kMostSiblings = 40;
constexpr std::size_t kShortList =
    8;  // a list that may prove to be no citation is read again from its next member

inline bool numeric(const std::string& label) { return label[0] >= '0' && label[0] <= '9'; }
inline int value_of(const std::string& label) { return label.size() < 10 ? std::atoi(label.c_str()) : 0; }

struct Separator {
  int end = 0;
  bool range = false, comma_only = false;
};

class PathReader : public NumberReader {
 public:
  using NumberReader::NumberReader;

  Match part_word(int i) const;
  // The "(a)" of "subsection (1)(a) of" and of "apartado 1, letra a) del".
  Numeral inner_step(int i) const;
  // "apartados 1 y 2", "deuxième alinéa", "2°"; a division gives one empty label.
  int read_labels(int i, Path& labels) const;
  Separator separator(int i) const;
  // Whether a citation can end before token `i`, so that "3" in "s. 13, 3 months later" is no member.
  bool may_end(int i) const;
  // Extends the last provision's path. Returns whether its last step came after a plural: "commi 1".
  bool read_path(Group& group) const;
  // In "art. 5, apartado 2 del artículo 6", what ends before token `i` starts another citation.
  bool leads_to_article(int i, bool or_attachment = true) const;
  Numeral part_label(int i) const;
  // The last provision again, with `step` in place of its deepest step of the same kind.
  static bool add_sibling(Group& group, int start, const Numeral& step, bool range);
  bool read_sibling(Group& group, int i, const Separator& next, bool several, bool listing_parts) const;
};

}  // namespace legalrag::routing
