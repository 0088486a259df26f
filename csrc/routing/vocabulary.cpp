#include "routing/vocabulary.h"

#include <algorithm>
#include <stdexcept>

namespace legalrag::routing {
namespace {

constexpr std::string_view kRoles[] = {
    "common",   "article",  "articles", "attachment", "part",     "parts", "division", "prefix",   "suffix",
    "number",   "joiner",   "ordinal",  "month",      "of",       "the",   "also",     "to",       "with",
    "scope",    "its",      "document", "law",        "law_last", "same",  "self",     "approved", "place",
    "negation", "contrast", "except",   "follow_up",  "past",     "yes",   "amending", "about",    "quoting",
    "former",   "shift",    "ending",
};
static_assert(std::size(kRoles) == static_cast<std::size_t>(Role::ending) + 1);

}  // namespace

void Vocabulary::add(const std::string& name, Languages languages, std::u32string_view text,
                     const std::string& value) {
  const auto named = std::find(std::begin(kRoles), std::end(kRoles), name);
  if (named == std::end(kRoles)) throw std::invalid_argument("unknown role of a word: " + name);
  const auto role = static_cast<Role>(named - std::begin(kRoles));

  Hash hash = 0;
  Phrase* phrase = nullptr;
  for (const Token& token : tokenize(text)) {
    if (phrase) phrase->continues = true;
    phrase = &phrases_[hash = extend(hash, token.hash)];
  }
  if (!phrase) throw std::invalid_argument("an empty phrase has the role " + name);
  phrase->roles |= std::uint64_t{1} << static_cast<int>(role);
  if (role == Role::common) phrase->common_in |= languages;
  for (Sense& sense : phrase->senses) {
    if (sense.role == role && sense.value == value) return void(sense.languages |= languages);
  }
  phrase->senses.push_back({role, languages, value});
}

}  // namespace legalrag::routing
