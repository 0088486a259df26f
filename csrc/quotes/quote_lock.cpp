#include "quotes/quote_lock.h"

namespace legalrag::quotes {
namespace {

constexpr int kMaxLoose = 2;
constexpr char kBetweenTexts = '\xFF';  // never in UTF-8

bool is_one_of(char byte, std::string_view bytes) { return bytes.find(byte) != std::string_view::npos; }

char folded(char byte) {
  if (is_one_of(byte, "\n\r\t")) return ' ';
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

// Single quotes open nothing: they cannot be told from an apostrophe, as in societa'.
std::string_view closer_for(char before_last, char last, char byte) {
  if (byte == '"' && is_one_of(folded(last), " ([*_:'")) return "\"";
  if (last == '\xC2' && byte == '\xAB') return "»";
  if (before_last == '\xE2' && last == '\x80' && byte == '\x9C') return "”";
  return {};
}

}  // namespace

QuoteLock::QuoteLock(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    text_ += kBetweenTexts;
    for (const char byte : text) {
      if (folded(byte) != ' ' || text_.back() != ' ') text_ += folded(byte);
    }
  }
}

void QuoteLock::feed(std::string_view bytes) {
  // Only the token that opens a quotation can stray from the text. All that may follow it is the closer.
  for (const char byte : bytes) {
    if (!step(state_, byte)) state_.node = SuffixAutomaton::kNowhere, state_.loose = kMaxLoose;
  }
}

std::vector<std::int32_t> QuoteLock::allowed(const TokenTrie& vocabulary) {
  return vocabulary.accepted(state_, [this](State& state, char byte) { return step(state, byte); });
}

bool QuoteLock::step(State& state, char byte) {
  bool possible = true;
  if (state.closer.empty()) {
    state = {closer_for(state.before_last, state.last, byte), SuffixAutomaton::kStart, 0, 0, state.last};
  } else {
    possible = step_inside(state, byte);
  }
  state.before_last = state.last;
  state.last = byte;
  return possible;
}

bool QuoteLock::step_inside(State& state, char byte) {
  if (!automaton_) automaton_.emplace(text_);
  const bool was_closing = state.closer_read > 0;
  state.closer_read = byte == state.closer[state.closer_read] ? state.closer_read + 1 : 0;
  if (state.closer_read == state.closer.size()) {
    state.closer = {};
    return true;
  }
  const char plain = folded(byte);
  const bool spare_space = plain == ' ' && (state.node == SuffixAutomaton::kStart || folded(state.last) == ' ');
  if (!spare_space) {
    state.node = byte == kBetweenTexts ? SuffixAutomaton::kNowhere : automaton_->next(state.node, plain);
    if (state.node != SuffixAutomaton::kNowhere) {
      state.loose = 0;
      return true;
    }
  }
  return state.closer_read > 0 || (!was_closing && is_one_of(plain, " .,;:!?") && ++state.loose <= kMaxLoose);
}

}  // namespace legalrag::quotes
