// A visitor of a std::variant, made of one lambda for each alternative.
#pragma once

namespace regraft {

template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};

template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace regraft
