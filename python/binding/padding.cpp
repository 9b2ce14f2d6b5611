#include "suanzi/padding.hpp"

#include "families.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::python {
namespace {

PadMode mode_named(std::string_view name) {
  constexpr std::pair<std::string_view, PadMode> kModes[] = {{"constant", PadMode::constant},
                                                             {"reflect", PadMode::reflect},
                                                             {"symmetric", PadMode::symmetric},
                                                             {"edge", PadMode::edge},
                                                             {"wrap", PadMode::wrap}};
  for (const auto& [mode_name, mode] : kModes) {
    if (name == mode_name) return mode;
  }
  refuse(ErrorKind::invalid_argument,
         "mode is '" + std::string(name) + "'; it must be 'constant', 'reflect', 'symmetric', 'edge' or 'wrap'");
}

// NumPy's forms of pad_width are whatever broadcasts to a (before, after) pair for each axis.
std::pair<Dims, Dims> widths_from(const Argument& argument, int rank) {
  const Tensor given = from_nested(argument.object, argument.parameter.name);
  if (rank == 0 && given.size() == 0) return {};
  if (kind_of(given.dtype()) != Kind::integer) argument.refuse_type("made of integers");
  std::byte pairs[kMaxRank * 2 * sizeof(int64_t)];
  try {
    to_host(broadcast_to(given, {rank, 2}), pairs);
  } catch (const Error& error) {
    refuse(error.kind(), "pad_width must be one width, one (before, after) pair, or a pair for each of x's " +
                             std::to_string(rank) + " axes, not " + repr_of(argument.object));
  }
  std::pair<Dims, Dims> widths;
  for (int i = 0; i < 2 * rank; ++i) {
    const Scalar width = Scalar::load(given.dtype(), pairs + i * size_of(given.dtype()));
    (i % 2 == 0 ? widths.first : widths.second).push_back(width.as<int64_t>());
  }
  return widths;
}

Tensor pad_by(const Tensor& x, const Argument& widths, std::string_view mode, const Tensor& value, const Tensor& out) {
  const auto [before, after] = widths_from(widths, x.ndim());
  const Unlocked unlocked(is_large(x, before, after));
  return pad(x, before, after, mode_named(mode), value, out);
}

template <auto kPad>
void add_image_pad(const Module& module, const std::string& name, const char* source, const char* order) {
  module.def<kPad>(
      name + "(x, padding, *, out=None)",
      std::string("Pads x with ") + source + ". `padding` is " + order +
          ".\n\nx has a channel axis in front of the padded ones and may have a batch axis, which alone may "
          "be empty.");
}

}  // namespace

void add_padding(const Module& module) {
  module.def<pad_by>("pad(x, pad_width: ArrayLike, mode: PadMode='constant', constant_values=0, *, out=None)",
                     "Pads x as numpy.pad does, with widths that may exceed the axis.\n\n"
                     "pad_width is one width, one (before, after) pair, or a pair for each axis from the first.\n"
                     "mode is 'constant', 'reflect', 'symmetric', 'edge' or 'wrap'. constant_values is one number.",
                     Unlock::never);
  const char* const mirror = "its mirror image, without the edge";
  const char* const edge = "copies of its edge";
  const char* const line = "(left, right) for the last axis";
  const char* const plane = "(left, right, top, bottom), last axis first";
  const char* const volume = "(left, right, top, bottom, front, back), last axis first";
  add_image_pad<reflection_pad1d>(module, "reflection_pad1d", mirror, line);
  add_image_pad<reflection_pad2d>(module, "reflection_pad2d", mirror, plane);
  add_image_pad<reflection_pad3d>(module, "reflection_pad3d", mirror, volume);
  add_image_pad<replication_pad1d>(module, "replication_pad1d", edge, line);
  add_image_pad<replication_pad2d>(module, "replication_pad2d", edge, plane);
  add_image_pad<replication_pad3d>(module, "replication_pad3d", edge, volume);
}

}  // namespace suanzi::python
