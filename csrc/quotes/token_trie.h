#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace legalrag::quotes {

// A vocabulary in byte order, which is a trie: the tokens that share a prefix lie side by side.
class TokenTrie {
 public:
  explicit TokenTrie(std::vector<std::string> pieces) : pieces_(std::move(pieces)), order_(pieces_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::erase_if(order_, [&](auto token) { return pieces_[token].empty(); });
    std::ranges::sort(order_, {}, [&](auto token) -> const std::string& { return pieces_[token]; });
  }

  // The tokens for whose every byte `step(state, byte)` holds. A refused prefix is tried only once.
  template <class State, class Step>
  std::vector<std::int32_t> accepted(const State& state, const Step& step) const {
    std::vector<std::int32_t> found;
    descend(order_, 0, state, step, found);
    return found;
  }

 private:
  template <class State, class Step>
  void descend(std::span<const std::int32_t> tokens, std::size_t depth, const State& state, const Step& step,
               std::vector<std::int32_t>& found) const {
    auto at = tokens.begin();
    for (; at != tokens.end() && pieces_[*at].size() == depth; ++at) found.push_back(*at);
    while (at != tokens.end()) {
      const char byte = pieces_[*at][depth];
      const auto end =
          std::partition_point(at, tokens.end(), [&](auto token) { return pieces_[token][depth] == byte; });
      if (State after = state; step(after, byte)) descend({at, end}, depth + 1, after, step, found);
      at = end;
    }
  }

  std::vector<std::string> pieces_;
  std::vector<std::int32_t> order_;
};

}  // namespace legalrag::quotes
