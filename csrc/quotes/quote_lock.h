#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "quotes/suffix_automaton.h"
#include "quotes/token_trie.h"

namespace legalrag::quotes {

// Follows an answer, and inside a quotation says which tokens keep it to the words of one text.
// ASCII case and the kind of white space are free, and so is a mark or two before the closing quote.
class QuoteLock {
 public:
  explicit QuoteLock(const std::vector<std::string>& texts);

  void feed(std::string_view bytes);
  void reset() { state_ = {}; }
  bool is_open() const { return !state_.closer.empty(); }
  std::vector<std::int32_t> allowed(const TokenTrie& vocabulary);

 private:
  struct State {
    std::string_view closer;  // empty outside a quotation
    SuffixAutomaton::Node node = SuffixAutomaton::kStart;
    std::size_t closer_read = 0;
    int loose = 0;  // bytes since the last one that the text holds
    char last = ' ';
    char before_last = ' ';
  };

  bool step(State& state, char byte);
  bool step_inside(State& state, char byte);

  std::string text_;
  std::optional<SuffixAutomaton> automaton_;  // most answers quote nothing, and never build it
  State state_;
};

}  // namespace legalrag::quotes
