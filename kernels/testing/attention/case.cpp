#include "testing/attention/case.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "testing/values.hpp"

namespace regraft::kernels::testing {
namespace {

HostTensor zeros(const std::vector<int>& lengths, int heads, int columns) {
  const std::size_t positions = std::reduce(lengths.begin(), lengths.end());
  return {heads, columns, std::vector<double>(positions * heads * columns)};
}

std::string listed(const std::vector<int>& lengths) {
  if (lengths.size() > 8) return std::to_string(lengths.size()) + " sequences";
  std::string text;
  for (const int length : lengths) text += (text.empty() ? "" : "+") + std::to_string(length);
  return text;
}

struct Query {
  int batch, head, i;
  std::size_t position, first_key;
};

struct VisibleKey {
  std::size_t position;
  double score;
};

class Reference {
 public:
  Reference(const AttentionCase& problem, const AttentionInputs& inputs)
      : problem_(problem),
        in_(inputs),
        scale_(problem.scale ? *problem.scale : 1 / std::sqrt(problem.head_size)) {}

  void solve(const Query& query, AttentionResults& results) const {
    const int key_head = query.head / problem_.group;
    const std::vector<VisibleKey> keys = visible_keys(query);
    double& lse = *row(results.lse, query.position, query.head);
    lse = INFINITY;
    if (keys.empty()) return;
    const double top = std::ranges::max(keys, {}, &VisibleKey::score).score;
    double sum = 0;
    for (const VisibleKey& key : keys) sum += std::exp(key.score - top);
    lse = top + std::log(sum);

    const int d = problem_.head_size;
    const int dv = problem_.value_columns();
    double* out = row(results.out, query.position, query.head);
    for (const auto [key, score] : keys) {
      add(out, std::exp(score - top) / sum, row(in_.v, key, key_head), dv);
    }
    const double* dout = row(in_.dout, query.position, query.head);
    const double delta = dot(dout, out, dv);
    for (const auto [key, score] : keys) {
      const double weight = std::exp(score - top) / sum;
      const double ds = scale_ * weight * (dot(dout, row(in_.v, key, key_head), dv) - delta);
      add(row(results.dq, query.position, query.head), ds, row(in_.k, key, key_head), d);
      add(row(results.dk, key, key_head), ds, row(in_.q, query.position, query.head), d);
      add(row(results.dv, key, key_head), weight, dout, dv);
    }
  }

 private:
  template <class Tensor>
  static auto row(Tensor& tensor, std::size_t position, int head)
      -> decltype(tensor.values.data()) {
    return tensor.values.data() + tensor.index(position, head);
  }

  static double dot(const double* a, const double* b, int size) {
    return std::inner_product(a, a + size, b, 0.0);
  }

  static void add(double* to, double factor, const double* from, int size) {
    for (int i = 0; i < size; ++i) to[i] += factor * from[i];
  }

  [[nodiscard]] double bias(const Query& query, int j) const {
    const int excess = problem_.keys[query.batch] - problem_.queries[query.batch];
    if (problem_.causal == Causal::kTopLeft && j > query.i) return -INFINITY;
    if (problem_.causal == Causal::kBottomRight && j > query.i + excess) return -INFINITY;
    if (!in_.mask) return 0;
    const std::array<int, 4> at{query.batch, query.head, query.i, j};
    std::size_t index = 0;
    for (std::size_t axis = 0; axis < 4; ++axis) {
      index = index * in_.mask->sizes[axis] + at[axis] % in_.mask->sizes[axis];
    }
    const double value = in_.mask->values[index];
    if (in_.mask->dtype != DType::kBool) return value;
    return value != 0 ? 0 : -INFINITY;
  }

  [[nodiscard]] std::vector<VisibleKey> visible_keys(const Query& query) const {
    const double* q = row(in_.q, query.position, query.head);
    std::vector<VisibleKey> keys;
    for (int j = 0; j < problem_.keys[query.batch]; ++j) {
      const double added = bias(query, j);
      if (added == -INFINITY) continue;
      const double* k = row(in_.k, query.first_key + j, query.head / problem_.group);
      keys.push_back({query.first_key + j, scale_ * dot(q, k, problem_.head_size) + added});
    }
    return keys;
  }

  const AttentionCase& problem_;
  const AttentionInputs& in_;
  double scale_;
};

// Sums cancel, so an element's error goes with the tensor's largest value and not with its own.
Tolerance tolerance_for(DType dtype, const HostTensor& reference) {
  double largest = 0.25;
  for (const double value : reference.values) largest = std::max(largest, std::abs(value));
  return {.absolute = largest * (dtype == DType::kFloat32 ? 1e-5 : 1.5 * epsilon_of(dtype))};
}

}  // namespace

std::string describe(const AttentionCase& problem) {
  constexpr std::array kLayouts{"BHSD", "BSHD", "packed"};
  constexpr std::array kCausal{"not causal", "top-left", "bottom-right"};
  return std::string(name_of(problem.dtype)) + " " + kLayouts[static_cast<int>(problem.layout)] +
         ", queries " + listed(problem.queries) + ", keys " + listed(problem.keys) + ", heads " +
         std::to_string(problem.heads()) + ":" + std::to_string(problem.key_heads) + ", sizes " +
         std::to_string(problem.head_size) + " and " + std::to_string(problem.value_columns()) +
         ", " + kCausal[static_cast<int>(problem.causal)];
}

void HostTensor::fill(int first, int end, double value) {
  std::fill(values.data() + index(first, 0), values.data() + index(end, 0), value);
}

std::vector<double> HostTensor::positions(int first, int end) const {
  return {values.data() + index(first, 0), values.data() + index(end, 0)};
}

AttentionResults zero_results(const AttentionCase& problem) {
  return {.out = zeros(problem.queries, problem.heads(), problem.value_columns()),
          .lse = zeros(problem.queries, problem.heads(), 1),
          .dq = zeros(problem.queries, problem.heads(), problem.head_size),
          .dk = zeros(problem.keys, problem.key_heads, problem.head_size),
          .dv = zeros(problem.keys, problem.key_heads, problem.value_columns())};
}

AttentionInputs random_inputs(const AttentionCase& problem, std::uint64_t seed) {
  const AttentionResults sized = zero_results(problem);
  const auto like = [&](const HostTensor& model, int salt, double scale) {
    return HostTensor{model.heads, model.columns,
                      random_values(problem.dtype, model.values.size(), seed * 4 + salt, scale)};
  };
  return {like(sized.dq, 0, 2), like(sized.dk, 1, 2), like(sized.dv, 2, 1), like(sized.out, 3, 1)};
}

AttentionResults reference_attention(const AttentionCase& problem, const AttentionInputs& inputs) {
  const Reference reference(problem, inputs);
  AttentionResults results = zero_results(problem);
  Query query{};
  for (; query.batch < std::ssize(problem.queries); ++query.batch) {
    for (query.i = 0; query.i < problem.queries[query.batch]; ++query.i, ++query.position) {
      for (query.head = 0; query.head < problem.heads(); ++query.head) {
        reference.solve(query, results);
      }
    }
    query.first_key += problem.keys[query.batch];
  }
  return results;
}

std::string describe_mismatch(DType dtype, const AttentionResults& actual,
                              const AttentionResults& reference) {
  std::string text;
  const auto compare = [&](const char* name, HostTensor AttentionResults::* tensor) {
    const Tolerance tolerance = tensor == &AttentionResults::lse
                                    ? Tolerance{1e-4, 1e-5}
                                    : tolerance_for(dtype, reference.*tensor);
    const std::string mismatch =
        describe_mismatch((actual.*tensor).values, (reference.*tensor).values, tolerance);
    if (!mismatch.empty()) text += std::string("\n  ") + name + ": " + mismatch;
  };
  compare("out", &AttentionResults::out);
  compare("lse", &AttentionResults::lse);
  compare("dq", &AttentionResults::dq);
  compare("dk", &AttentionResults::dk);
  compare("dv", &AttentionResults::dv);
  return text;
}

}  // namespace regraft::kernels::testing
