#include "quotes/suffix_automaton.h"

namespace legalrag::quotes {

SuffixAutomaton::SuffixAutomaton(std::string_view text) {
  Node last = add(0, kNowhere);
  for (const char byte : text) {
    Node suffix = last;
    last = add(states_[last].length + 1, kStart);
    for (; suffix != kNowhere && find(suffix, byte) < 0; suffix = states_[suffix].link) {
      connect(suffix, byte, last);
    }
    if (suffix == kNowhere) continue;
    const Node seen = next(suffix, byte);
    if (states_[seen].length == states_[suffix].length + 1) {
      states_[last].link = seen;
      continue;
    }
    // `seen` also stands for longer strings that do not end here, so the shorter ones move to a copy.
    const Node copy = add(states_[suffix].length + 1, states_[seen].link);
    for (auto edge = states_[seen].first_edge; edge >= 0; edge = edges_[edge].sibling) {
      connect(copy, edges_[edge].byte, edges_[edge].target);
    }
    for (; suffix != kNowhere && next(suffix, byte) == seen; suffix = states_[suffix].link) {
      edges_[find(suffix, byte)].target = copy;
    }
    states_[seen].link = states_[last].link = copy;
  }
}

SuffixAutomaton::Node SuffixAutomaton::next(Node from, char byte) const {
  const auto edge = from == kNowhere ? -1 : find(from, byte);
  return edge < 0 ? kNowhere : edges_[edge].target;
}

std::int32_t SuffixAutomaton::find(Node from, char byte) const {
  auto edge = states_[from].first_edge;
  while (edge >= 0 && edges_[edge].byte != byte) edge = edges_[edge].sibling;
  return edge;
}

void SuffixAutomaton::connect(Node from, char byte, Node to) {
  edges_.push_back({byte, to, states_[from].first_edge});
  states_[from].first_edge = static_cast<std::int32_t>(edges_.size()) - 1;
}

SuffixAutomaton::Node SuffixAutomaton::add(std::int32_t length, Node link) {
  states_.push_back({length, link});
  return static_cast<Node>(states_.size()) - 1;
}

}  // namespace legalrag::quotes
