// The words that hold a citation together, by the role they play and the languages they play it in.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "routing/tokens.h"

namespace legalrag::routing {

// docs/routing.md says what each role means.
enum class Role : std::uint8_t {
  common,
  article,
  articles,
  attachment,
  part,
  parts,
  division,
  prefix,
  suffix,
  number,
  joiner,
  ordinal,
  month,
  of,
  the,
  also,
  to,
  with,
  scope,
  its,
  document,
  law,
  law_last,
  same,
  self,
  approved,
  place,
  negation,
  contrast,
  except,
  follow_up,
  past,
  yes,
  amending,
  about,
  quoting,
  former,
  shift,
  ending,
};

using Languages = std::uint32_t;  // one bit for each

struct Sense {
  Role role;
  Languages languages;
  std::string value;
};

struct Phrase {
  std::uint64_t roles = 0;
  Languages common_in = 0;
  bool continues = false;  // a longer phrase starts with this one
  std::vector<Sense> senses;

  bool plays(Role role) const { return roles >> static_cast<int>(role) & 1; }
};

class Vocabulary {
 public:
  // Throws std::invalid_argument for an unknown role.
  void add(const std::string& role, Languages languages, std::u32string_view phrase,
           const std::string& value);

  const Phrase* find(Hash hash) const {
    const auto found = phrases_.find(hash);
    return found == phrases_.end() ? nullptr : &found->second;
  }

 private:
  std::unordered_map<Hash, Phrase> phrases_;
};

}  // namespace legalrag::routing
