// One question as tokens, read through the vocabulary of the language that it is written in.
#pragma once

#include <algorithm>

#include "routing/vocabulary.h"

namespace legalrag::routing {

struct Match {
  int end = 0;  // the token after it; zero for no match
  const std::string* value = nullptr;

  explicit operator bool() const { return end != 0; }
};

struct Numeral {
  int end = 0;
  std::string text;

  explicit operator bool() const { return end != 0; }
};

class Text {
 public:
  Text(std::u32string_view text, const Vocabulary& vocabulary);

  int size() const { return static_cast<int>(tokens_.size()); }
  // Out of range is a token of kind kEnd.
  const Token& operator[](int i) const { return i >= 0 && i < size() ? tokens_[i] : end_; }

  // The languages that tie for the most common words; zero if there is none.
  Languages languages() const { return languages_; }
  // In a text all in capitals, they say nothing.
  bool shouts() const { return shouts_; }
  bool capitalised(int i) const { return (*this)[i].capitalised && !shouts_; }

  // The longest phrase with this role that starts at token `i`, or that ends before it.
  Match match(Role role, int i) const;
  int start_of(Role role, int end) const;  // `end` itself if there is none
  int skip(Role role, int i) const { return std::max(i, match(role, i).end); }
  int skip(char mark, int i) const { return i + (*this)[i].is(mark); }
  // Past "of", "of the current" and the like.
  int skip_articles(int i) const;

  bool common(int i) const;  // in this text's language
  bool plain_word(int i) const { return (*this)[i].word() && !common(i); }
  bool ends_clause(int i) const { return !(*this)[i].word() && !(*this)[i].number(); }
  Numeral number_in_words(int i) const;

 private:
  void detect_languages();

  const Vocabulary& vocabulary_;
  std::vector<Token> tokens_;
  std::vector<const Phrase*> phrases_;  // of each token alone
  Token end_;
  Languages languages_ = 0;
  bool shouts_ = true;
};

}  // namespace legalrag::routing
