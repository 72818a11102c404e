#include "testing/attention/device_run.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "testing/require.hpp"
#include "testing/values.hpp"

namespace regraft::kernels::testing {
namespace {

enum Slot : std::uint8_t { kQ, kK, kV, kDout, kOut, kLse, kDq, kDk, kDv };

OutputTensor<4> view_for(const DeviceTensor::Form& form, const HostTensor& host) {
  const std::int64_t batch = form.layout == Layout::kPacked ? 1 : form.batch;
  const std::int64_t positions = std::ssize(host.values) / host.heads / host.columns;
  const std::int64_t rows = batch == 0 ? 0 : positions / batch;
  const std::int64_t pitch = host.columns + form.padding;
  const bool heads_outer = form.layout == Layout::kHeadsOuter;
  return {nullptr,
          form.dtype,
          {batch, host.heads, rows, host.columns},
          {host.heads * rows * pitch, heads_outer ? rows * pitch : pitch,
           heads_outer ? pitch : host.heads * pitch, 1}};
}

// The last row has no padding, so that it ends at the guard.
std::size_t elements_for(const OutputTensor<4>& view, int padding) {
  return std::max<std::int64_t>(view.sizes[0] * view.strides[0] - padding, 0);
}

HostTensor unwritten(HostTensor tensor) {
  std::ranges::fill(tensor.values, NAN);
  return tensor;
}

std::vector<std::int32_t> offsets_of(const std::vector<int>& lengths) {
  std::vector<std::int32_t> offsets(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  return offsets;
}

int longest_of(const std::vector<int>& lengths) {
  return lengths.empty() ? 0 : std::ranges::max(lengths);
}

// lse is stored as a tensor of one column: [B, H, S, 1], or [1, H, T, 1] when packed.
OutputTensor<3> dense_lse(const DeviceTensor& lse) {
  const OutputTensor<4> view = lse.dense();
  return {view.data, view.dtype, {view.sizes[0], view.sizes[1], view.sizes[2]}};
}

OutputTensor<2> packed_lse(const DeviceTensor& lse) {
  const OutputTensor<4> view = lse.dense();
  return {view.data, view.dtype, {view.sizes[1], view.sizes[2]}};
}

}  // namespace

DeviceTensor::DeviceTensor(const Form& form, const HostTensor& host)
    : view_(view_for(form, host)),
      array_(
          GuardedArray::untouched(form.dtype, elements_for(view_, form.padding), form.placement)) {
  view_.data = array_.data();
  std::vector<double> image(elements_for(view_, form.padding), NAN);
  for_each_row([&](std::size_t on_host, std::size_t on_device) {
    std::copy_n(&host.values[on_host], host.columns, &image[on_device]);
  });
  array_.write(0, image);
}

OutputTensor<3> DeviceTensor::packed() const {
  return {view_.data,
          view_.dtype,
          {view_.sizes[2], view_.sizes[1], view_.sizes[3]},
          {view_.strides[2], view_.strides[1], 1}};
}

HostTensor DeviceTensor::read() const {
  const auto [batch, heads, rows, columns] = view_.sizes;
  HostTensor host{static_cast<int>(heads), static_cast<int>(columns),
                  std::vector<double>(batch * heads * rows * columns)};
  std::vector<double> image = array_.read();
  for_each_row([&](std::size_t on_host, std::size_t on_device) {
    std::copy_n(&image[on_device], host.columns, &host.values[on_host]);
    std::fill_n(&image[on_device], host.columns, NAN);
  });
  if (array_.margins_intact() && std::ranges::all_of(image, [](double x) { return x != x; })) {
    return host;
  }
  throw std::runtime_error("a kernel wrote outside a tensor");
}

void DeviceTensor::for_each_row(const std::function<void(std::size_t, std::size_t)>& visit) const {
  const auto [batch, heads, rows, columns] = view_.sizes;
  for (std::int64_t i = 0; i < batch * rows * heads; ++i) {
    visit(i * columns, i / heads / rows * view_.strides[0] + i % heads * view_.strides[1] +
                           i / heads % rows * view_.strides[2]);
  }
}

AttentionRun::AttentionRun(const AttentionCase& problem, const AttentionInputs& inputs)
    : options{.scale = problem.scale,
              .causal = problem.causal,
              .deterministic = problem.deterministic},
      packed_(problem.layout == Layout::kPacked) {
  const std::int64_t count = std::ssize(problem.queries);
  const auto form = [&](std::size_t like) {
    const Placement placement{problem.guard, problem.offsets[like] * size_of(problem.dtype)};
    return DeviceTensor::Form{problem.dtype, problem.layout, count, problem.padding, placement};
  };
  const DeviceTensor::Form lse_form{
      DType::kFloat32, Layout::kHeadsOuter, packed_ ? 1 : count, 0, {problem.guard}};
  const AttentionResults sized = zero_results(problem);
  tensors_.emplace_back(form(kQ), inputs.q);
  tensors_.emplace_back(form(kK), inputs.k);
  tensors_.emplace_back(form(kV), inputs.v);
  tensors_.emplace_back(form(kQ), inputs.dout);
  tensors_.emplace_back(form(kQ), unwritten(sized.out));
  tensors_.emplace_back(lse_form, unwritten(sized.lse));
  tensors_.emplace_back(form(kQ), unwritten(sized.dq));
  tensors_.emplace_back(form(kK), unwritten(sized.dk));
  tensors_.emplace_back(form(kV), unwritten(sized.dv));
  if (packed_) {
    offsets_.emplace_back(offsets_of(problem.queries));
    offsets_.emplace_back(offsets_of(problem.keys));
    sequences = {offsets_[0].data<std::int32_t>(), offsets_[1].data<std::int32_t>(), count,
                 longest_of(problem.queries), longest_of(problem.keys)};
  }
  if (!inputs.mask) return;
  const auto& [dtype, sizes, values] = *inputs.mask;
  const void* data =
      dtype == DType::kBool
          ? boolean_mask_.emplace(std::vector<std::uint8_t>(values.begin(), values.end())).data()
          : additive_mask_.emplace(dtype, values).data();
  options.mask = InputTensor<4>(data, dtype, sizes);
}

Status AttentionRun::forward(Stream stream) {
  const auto& t = tensors_;
  if (packed_) {
    return attention_varlen_forward(
        {t[kQ].packed(), t[kK].packed(), t[kV].packed(), t[kOut].packed(), packed_lse(t[kLse])},
        sequences, options, stream);
  }
  return attention_forward(
      {t[kQ].dense(), t[kK].dense(), t[kV].dense(), t[kOut].dense(), dense_lse(t[kLse])}, options,
      stream);
}

Status AttentionRun::backward(Stream stream) {
  const auto& t = tensors_;
  if (packed_) {
    const AttentionBackwardTensors<3> all{t[kQ].packed(),   t[kK].packed(),      t[kV].packed(),
                                          t[kOut].packed(), packed_lse(t[kLse]), t[kDout].packed(),
                                          t[kDq].packed(),  t[kDk].packed(),     t[kDv].packed()};
    const Workspace workspace =
        reserve_workspace(require(attention_workspace_bytes(all, sequences, options)));
    return attention_varlen_backward(all, sequences, workspace, options, stream);
  }
  const AttentionBackwardTensors<4> all{t[kQ].dense(),   t[kK].dense(),      t[kV].dense(),
                                        t[kOut].dense(), dense_lse(t[kLse]), t[kDout].dense(),
                                        t[kDq].dense(),  t[kDk].dense(),     t[kDv].dense()};
  return attention_backward(
      all, reserve_workspace(require(attention_workspace_bytes(all, options))), options, stream);
}

// Full of NaNs, and ending at a guard page.
Workspace AttentionRun::reserve_workspace(std::size_t bytes) {
  if (!workspace_ || bytes != workspace_bytes_) {
    if (workspace_) require(synchronize());
    workspace_.emplace(std::vector<std::uint8_t>((bytes + 15) / 16 * 16, 0xff));
    workspace_bytes_ = bytes;
  }
  return {workspace_->data(), bytes};
}

AttentionResults AttentionRun::results() const {
  if (workspace_ && !workspace_->margins_intact()) {
    throw std::runtime_error("a kernel wrote outside the workspace");
  }
  return {tensors_[kOut].read(), tensors_[kLse].read(), tensors_[kDq].read(), tensors_[kDk].read(),
          tensors_[kDv].read()};
}

HostMask random_mask(DType dtype, const std::array<std::int64_t, 4>& sizes) {
  const bool boolean = dtype == DType::kBool;
  const std::size_t count = sizes[0] * sizes[1] * sizes[2] * sizes[3];
  std::vector<double> values = random_values(boolean ? DType::kFloat32 : dtype, count, 5, 3);
  for (double& value : values) {
    if (boolean) value = value < -1 ? 0 : 1 + std::floor(value + 1);  // Any byte but 0 is true.
    if (value < -1) value = -INFINITY;
  }
  return {dtype, sizes, values};
}

AttentionResults run_attention(const AttentionCase& problem, const AttentionInputs& inputs) {
  AttentionRun run(problem, inputs);
  require(run.forward());
  require(run.backward());
  require(synchronize());
  return run.results();
}

}  // namespace regraft::kernels::testing
