#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace legalrag::quotes {

// Accepts exactly the substrings of a text. It is built in linear time.
class SuffixAutomaton {
 public:
  using Node = std::int32_t;
  static constexpr Node kStart = 0;
  static constexpr Node kNowhere = -1;

  explicit SuffixAutomaton(std::string_view text);
  Node next(Node from, char byte) const;

 private:
  struct State {
    std::int32_t length;
    Node link;
    std::int32_t first_edge = -1;
  };
  struct Edge {
    char byte;
    Node target;
    std::int32_t sibling;
  };

  std::int32_t find(Node from, char byte) const;
  void connect(Node from, char byte, Node to);
  Node add(std::int32_t length, Node link);

  std::vector<State> states_;
  std::vector<Edge> edges_;
};

}  // namespace legalrag::quotes
