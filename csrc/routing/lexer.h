// Finds the citations in a text, in time linear in its length. Scanning changes nothing, so threads
// may share a lexer.
#pragma once

#include "routing/scan.h"

namespace legalrag::routing {

struct Lexer {
  Vocabulary vocabulary;
  Patterns patterns;

  // `in_conversation` allows forms that mean nothing without an earlier turn, such as "¿y el 43?".
  Scan scan(std::u32string_view text, const Gazetteer& gazetteer, bool in_conversation) const;
};

}  // namespace legalrag::routing
