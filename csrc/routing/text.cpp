#include "routing/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

namespace legalrag::routing {
namespace {

constexpr int kLongestPhrase = 5;

}  // namespace

Text::Text(std::u32string_view text, const Vocabulary& vocabulary)
    : vocabulary_(vocabulary), tokens_(tokenize(text)) {
  phrases_.reserve(tokens_.size());
  for (const Token& token : tokens_) {
    phrases_.push_back(vocabulary.find(extend(0, token.hash)));
    if (token.word() && !token.all_capitals()) shouts_ = false;
  }
  detect_languages();
  for (int i = 1; i < size(); ++i) {  // "Sch. Pt. I" is one sentence
    const Token& before = tokens_[i - 1];
    if (!tokens_[i].opens_sentence || !tokens_[i].dot || before.text.size() > 4 || before.dotted()) continue;
    for (Role role :
         {Role::article, Role::articles, Role::attachment, Role::part, Role::parts, Role::division}) {
      if (match(role, i - 1).end == i) tokens_[i].opens_sentence = false;
    }
  }
}

void Text::detect_languages() {
  std::array<int, 32> votes{};
  for (int i = 0; i < size(); ++i) {
    const Token& token = tokens_[i];
    if (!phrases_[i] || !phrases_[i]->common_in) continue;
    // "ET" and "CE" are statutes, "a)" is a label and "c.c." is no word of any language.
    const bool abbreviation = token.text.size() <= 3 && token.word() &&
                              ((token.all_capitals() && !shouts_ && !token.opens_sentence) ||
                               (!(*this)[i - 1].word() && ends_clause(i + 1)) || token.dotted());
    const bool keyword =
        phrases_[i]->plays(Role::part) && token.text.size() <= 4 && (*this)[i + 1].number();  // "para 5"
    if (abbreviation || keyword || (token.letter() && (token.dot || (*this)[i + 1].dot))) continue;
    const Languages voters = phrases_[i]->common_in;
    for (Languages rest = voters; rest; rest &= rest - 1) {
      votes[std::countr_zero(rest)] += token.letter() ? 1 : std::has_single_bit(voters) ? 3 : 2;
    }
  }
  // Notes such as "art. 640 cp truffa procedibilità" have no common word, only telling endings.
  if (*std::max_element(votes.begin(), votes.end()) < 3) {
    for (const Token& token : tokens_) {
      const std::string_view word = token.text;
      for (std::size_t length = 3; token.word() && length + 2 <= word.size() && length <= 6; ++length) {
        const Phrase* const ending = vocabulary_.find(extend(0, hash_of(word.substr(word.size() - length))));
        if (!ending || !ending->plays(Role::ending)) continue;
        for (const Sense& sense : ending->senses) {
          if (sense.role == Role::ending) votes[std::countr_zero(sense.languages)] += 3;
        }
      }
    }
  }
  const int most = std::max(2, *std::max_element(votes.begin(), votes.end()));
  for (int bit = 0; bit < 32; ++bit) languages_ |= Languages{votes[bit] == most} << bit;
}

Match Text::match(Role role, int i) const {
  Match longest;
  if (i < 0 || i >= size() || !phrases_[i]) return longest;
  Hash hash = extend(0, tokens_[i].hash);
  for (const Phrase* phrase = phrases_[i]; phrase;) {
    ++i;
    if (phrase->plays(role)) {
      // "para" is a paragraph in English only, and "once" a number in Spanish only.
      const bool strict = (phrase->common_in & languages_) || (role == Role::number && languages_);
      for (const Sense& sense : phrase->senses) {
        if (sense.role == role && (!strict || (sense.languages & languages_))) longest = {i, &sense.value};
      }
    }
    if (!phrase->continues || i == size()) break;
    phrase = vocabulary_.find(hash = extend(hash, tokens_[i].hash));
  }
  return longest;
}

int Text::start_of(Role role, int end) const {
  for (int i = std::max(0, end - kLongestPhrase); i < end; ++i) {
    if (match(role, i).end == end) return i;
  }
  return end;
}

int Text::skip_articles(int i) const {
  for (int step = 0; step < 4; ++step) i = skip(Role::the, i);
  return i;
}

bool Text::common(int i) const {
  return i >= 0 && i < size() && phrases_[i] && (phrases_[i]->common_in & (languages_ ? languages_ : ~0u));
}

Numeral Text::number_in_words(int i) const {
  int thousands = 0, rest = 0, end = 0;
  int room = 1000;  // the next word must be smaller than this, or it starts another number
  for (;; i = end) {
    const Match word = match(Role::number, end ? skip(Role::joiner, i) : i);
    if (!word) break;
    if (!std::isdigit(static_cast<unsigned char>((*word.value)[0])))
      return end ? Numeral{} : Numeral{word.end, *word.value};  // "único"
    const int value = std::stoi(*word.value);
    if (value == 1000 && !thousands) {
      thousands = std::max(rest, 1) * 1000, rest = 0, room = 1000;
    } else if (value == 100 && rest > 0 && rest < 10) {
      rest *= 100, room = 100;
    } else if (value < room) {
      rest += value, room = value >= 100 ? 100 : value % 10 == 0 ? 10 : 0;
    } else {
      break;
    }
    end = word.end;
  }
  return {end, end ? std::to_string(thousands + rest) : ""};
}

}  // namespace legalrag::routing
