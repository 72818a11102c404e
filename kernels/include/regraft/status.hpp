// How every call of the kernel library reports failure. The library neither logs nor exits.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace regraft::kernels {

enum class StatusCode {
  kOk,
  kInvalidArgument,  // The arguments were refused; nothing was launched.
  kUnsupported,      // The request is valid, but this build or device cannot serve it.
  kNoDevice,         // There is no usable device or driver.
  kOutOfMemory,
  kLaunchFailed,  // The device refused this call's launch or copy.
  kDeviceFault,   // A kernel faulted while it ran, say on unmapped memory. ROCm may abort instead.
  kEarlierFault,  // Earlier work had already broken the device; this call is not the cause.
};

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  [[nodiscard]] bool ok() const { return code_ == StatusCode::kOk; }
  [[nodiscard]] StatusCode code() const { return code_; }
  // Names the operation and the cause. Empty on success.
  [[nodiscard]] const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::kOk;
  std::string message_;
};

// A value, or the failed Status that explains its absence. Reading a missing value throws.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}            // NOLINT(google-explicit-constructor)
  Result(Status failure) : status_(std::move(failure)) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  T& operator*() & { return value_.value(); }
  const T& operator*() const& { return value_.value(); }
  T operator*() && { return std::move(value_).value(); }
  T* operator->() { return &value_.value(); }
  const T* operator->() const { return &value_.value(); }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace regraft::kernels
