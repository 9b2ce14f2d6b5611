// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) on uint64_t lanes.

// Each 32-bit word has a lane of its own, whose upper half is never read and so is never cleared.
template <int kRounds, class V>
SUANZI_FORMULA V philox_rounds(V word0, V word1, V word2, V word3, V key0, V key1) {
  if constexpr (kRounds == 0) {
    return (word0 & V(0xffffffff)) | (word1 << 32);
  } else {
    const V first = multiply_low_words(word0, V(0xd2511f53)), second = multiply_low_words(word2, V(0xcd9e8d57));
    return philox_rounds<kRounds - 1>((second >> 32) ^ word1 ^ key0, second, (first >> 32) ^ word3 ^ key1, first,
                                      key0 + V(0x9e3779b9), key1 + V(0xbb67ae85));
  }
}

// The first two words of the block whose counter is (counter, stream), all in little-endian order.
template <class V>
SUANZI_FORMULA V random_bits(V counter, V stream, V key) {
  return philox_rounds<10>(counter, counter >> 32, stream, stream >> 32, key, key >> 32);
}
