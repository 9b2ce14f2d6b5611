// Constants printed by tools/derive_coefficients.py. Pairs of figures are for float and double.

// ln 2 less its rounded value.
template <class V>
SUANZI_FORMULA V ln2_error() {
  return per_type<V>(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56);
}

// ln 2 in so few bits that its product with n / 32 is exact.
constexpr double kLn2Short = 0x1.62e42fefap-1;

// The rest of ln 2.
constexpr double kLn2PastShort = 0x1.cf79abc9e3b3ap-40;

// ln 2 on the same grid as kLogHead.
constexpr double kLn2Head = 0x1.62e42fefa38p-1;

// The rest of ln 2.
constexpr double kLn2Tail = 0x1.ef35793c7673p-45;

// pi / 2 less its rounded value.
template <class V>
SUANZI_FORMULA V half_pi_error() {
  return per_type<V>(-0x1.777a5cp-25, 0x1.1a62633145c07p-54);
}

// What that still lacks.
template <class V>
SUANZI_FORMULA V half_pi_second_error() {
  return per_type<V>(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110);
}

// (expm1(x) - x) / x^2 for |x| <= ln(2) / 2. Adds a relative error of 2^-26.1 or 2^-55.5.
template <class V>
SUANZI_FORMULA V expm1_series(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, 0x1.fffffep-2, 0x1.5554bp-3, 0x1.555718p-5, 0x1.12279ep-7, 0x1.6b7122p-10);
  } else {
    return horner(x, 0x1.0000000000005p-1, 0x1.555555555553fp-3, 0x1.5555555552109p-5, 0x1.11111111177e8p-7,
                  0x1.6c16c17f30f9ap-10, 0x1.a01a017d83d06p-13, 0x1.a019a698bec46p-16, 0x1.71de7481b095p-19,
                  0x1.28a29a848fe4p-22, 0x1.ae8b6d4f57ff9p-26);
  }
}

// (expm1(x) - x) / x^2 for |x| <= ln(2) / 64, in double. Adds a relative error of 2^-62.9.
template <class V>
SUANZI_FORMULA V narrow_expm1_series(V x) {
  return horner(x, 0x1p-1, 0x1.555555554730cp-3, 0x1.555555554c78cp-5, 0x1.111160a51f96ep-7, 0x1.6c1718c3205bcp-10);
}

// (sinh(r) - r) / r^3 in x = r^2, for r <= 1. Adds a relative error of 2^-25.3 or 2^-61.5.
template <class V>
SUANZI_FORMULA V sinh_series(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, 0x1.555598p-3, 0x1.10f768p-7, 0x1.ab3fdp-13);
  } else {
    return horner(x, 0x1.5555555555556p-3, 0x1.111111111103fp-7, 0x1.a01a01a031b1fp-13, 0x1.71de3a40377dcp-19,
                  0x1.ae646b66196b3p-26, 0x1.6118d5fb0c12ep-33, 0x1.b531885075fafp-41);
  }
}

// (log1p(x) - x) / x^2 for 1 + x within a factor of sqrt(2) of 1, in float. Adds a relative error of 2^-25.0.
template <class V>
SUANZI_FORMULA V log1p_series(V x) {
  return horner(x, -0x1.fffffap-2, 0x1.5556f4p-2, -0x1.0004b2p-2, 0x1.98d2a2p-3, -0x1.535964p-3, 0x1.31833ap-3,
                -0x1.251d0cp-3, 0x1.660a6p-4);
}

// (2 atanh(r) - 2r) / r^3 in x = r^2, for r <= 0.172, in double. Adds a relative error of 2^-59.5.
template <class V>
SUANZI_FORMULA V atanh_series(V x) {
  return horner(x, 0x1.5555555555593p-1, 0x1.999999997fabep-2, 0x1.249249421806dp-2, 0x1.c71c51eb2c1f6p-3,
                0x1.746644f1d4aeap-3, 0x1.39a12107c4a2fp-3, 0x1.2f0b67c61df3bp-3);
}

// (log1p(x) - x + x^2 / 2) / x^3 for x in [-0.023, 1 / 32], in double. Adds a relative error of 2^-64.0.
template <class V>
SUANZI_FORMULA V narrow_log1p_series(V x) {
  return horner(x, 0x1.5555555555553p-2, -0x1.0000000000b5fp-2, 0x1.99999999b8048p-3, -0x1.5555552361159p-3,
                0x1.2492451bed2d6p-3, -0x1.000214ea70db3p-3, 0x1.c77e05578aeb6p-4, -0x1.8bcba435788f6p-4);
}

// log2((1 + r) / (1 - r)) / r in x = r^2, for r <= 0.172, in double for a float result. Adds a relative error of
// 2^-37.8.
template <class V>
SUANZI_FORMULA V rough_log2_series(V x) {
  return horner(x, 0x1.71547652beea8p+1, 0x1.ec709d12024fep-1, 0x1.27778078e57c7p-1, 0x1.a58d47fd3a822p-2,
                0x1.5cecdc36715e6p-2);
}

// (2^x - 1) / x for |x| <= 1 / 2, in double for a float result. Adds a relative error of 2^-28.9.
template <class V>
SUANZI_FORMULA V rough_exp2_series(V x) {
  return horner(x, 0x1.62e430af8025bp-1, 0x1.ebfbdc3ddc81ep-3, 0x1.c6aee840bae45p-5, 0x1.3b2d4b72672aep-7,
                0x1.5f3e700c2b3d3p-10, 0x1.41fcdd5936051p-13);
}

// (sin(r) - r) / r^3 in x = r^2, for r a little past pi / 4. Adds a relative error of 2^-27.8 or 2^-57.9.
template <class V>
SUANZI_FORMULA V sin_series(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, -0x1.555544p-3, 0x1.1106d2p-7, -0x1.99223ap-13);
  } else {
    return horner(x, -0x1.5555555555548p-3, 0x1.111111110f72ep-7, -0x1.a01a019be8bbcp-13, 0x1.71de3554bcbf3p-19,
                  -0x1.ae5e4b202979dp-26, 0x1.5d8b35a255071p-33);
  }
}

// (cos(r) - 1) / r^2 in x = r^2, for r a little past pi / 4. Adds a relative error of 2^-32.8 or 2^-63.8.
template <class V>
SUANZI_FORMULA V cos_series(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, -0x1p-1, 0x1.55554ap-5, -0x1.6c0c1cp-10, 0x1.99e228p-16);
  } else {
    return horner(x, -0x1p-1, 0x1.555555555554ap-5, -0x1.6c16c16c14e28p-10, 0x1.a01a019c62e6cp-16,
                  -0x1.27e4f7d389a1p-22, 0x1.1ee9c85771968p-29, -0x1.8f9ccd310b665p-37);
  }
}

// (atan(r) - r) / r^3 in x = r^2, for r <= 1. Adds a relative error of 2^-25.8 or 2^-57.6.
template <class V>
SUANZI_FORMULA V atan_series(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, -0x1.5554dcp-2, 0x1.9978ecp-3, -0x1.230a98p-3, 0x1.b4defep-4, -0x1.3551f4p-4, 0x1.61f27p-5,
                  -0x1.0c1de8p-6, 0x1.7eb5b4p-9);
  } else {
    return horner(x, -0x1.5555555555525p-2, 0x1.99999999954cp-3, -0x1.249249237c8d4p-3, 0x1.c71c717f430f4p-4,
                  -0x1.745d11a5e2752p-4, 0x1.3b13663fb65dap-4, -0x1.110e4e7f7d6adp-4, 0x1.e1bb89000794cp-5,
                  -0x1.ae5df7719ba2ap-5, 0x1.82d94a345c63cp-5, -0x1.59a01baec58e8p-5, 0x1.2c26c0120cf07p-5,
                  -0x1.e9e2c06682a05p-6, 0x1.682109e23c748p-6, -0x1.c75cf6298b8bfp-7, 0x1.d772ed236d5d4p-8,
                  -0x1.79f2e5a8f2f2ap-9, 0x1.b398e853052dcp-11, -0x1.3ee3080ba2a95p-13, 0x1.bb6a698e8773ep-17);
  }
}

// erf(r) / r - 1 in x = r^2, for r <= 1. Adds a relative error of 2^-29.3 or 2^-56.1.
template <class V>
SUANZI_FORMULA V erf_series(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, 0x1.06eba8p-3, -0x1.81273ep-2, 0x1.ce2cf2p-4, -0x1.b7f88cp-6, 0x1.54017p-8, -0x1.a3d7ecp-11,
                  0x1.4916f2p-14);
  } else {
    return horner(x, 0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408cfp-4, -0x1.b82ce311edfd3p-6,
                  0x1.565bccf7e097bp-8, -0x1.c02db0144c89ap-11, 0x1.f9a2b74d41d54p-14, -0x1.f4ca1fcfb4a5dp-17,
                  0x1.b97e3f4e4d817p-20, -0x1.5bfe58858cd5fp-23, 0x1.d6e311ca4feacp-27, -0x1.ab13697ea4d5dp-31);
  }
}

// log(erfc(1 + x)) from 0 until erf rounds to 1. Adds a relative error of 2^-26.9 or 2^-54.8.
template <class V>
SUANZI_FORMULA V log_erfc_series(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, -0x1.d97fcp+0, -0x1.51c99ep+1, -0x1.afaec8p-1, -0x1.53a792p-5, 0x1.423da8p-7, -0x1.d4eeb8p-10,
                  0x1.728c8cp-13);
  } else {
    return horner(x, -0x1.d97fbf27aa2a2p+0, -0x1.51c9b0006c1a3p+1, -0x1.afabc11a313adp-1, -0x1.5477f0919693ap-5,
                  0x1.48c9d223bcfb6p-7, -0x1.033f379f5ce33p-9, 0x1.f1a7844629dffp-13, 0x1.b9efeae8ddc7ap-16,
                  -0x1.c9cba8faf8af8p-16, 0x1.48a1264157791p-17, -0x1.2ede21b82eef9p-19, 0x1.3f719af186ca7p-22,
                  0x1.0a70d9ce1d73dp-27, -0x1.da94af56873c5p-27, 0x1.b718b4942c528p-29, -0x1.8e3b025bdfb7cp-32,
                  0x1.31c6be2c3bf18p-36);
  }
}

// lgamma(2 + x) / x for x in [-0.75, 0.25], in double. Adds a relative error of 2^-56.2.
template <class V>
SUANZI_FORMULA V lgamma_series(V x) {
  return horner(x, 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa6p-2, -0x1.13e001a557598p-4, 0x1.51322ac7d8c8ep-6,
                -0x1.e404fc21b20efp-8, 0x1.7add6eabdaf85p-9, -0x1.38ac5c1ff438ep-10, 0x1.0b36b0d0131a7p-11,
                -0x1.d3fd44ae091b1p-13, 0x1.a1270cb1aac7dp-14, -0x1.78e4e6cc479c5p-15, 0x1.5806eb2e1c8dbp-16,
                -0x1.3baad91c3ab37p-17, 0x1.2d7ed6f0d2d17p-18, -0x1.0480f61280e9ap-19, 0x1.f0c61d35e6edep-22,
                -0x1.3fd55fcfcbc9bp-19, -0x1.ada3a4650afc9p-19, -0x1.e06523b338a82p-19, -0x1.087cbb24af5afp-19,
                -0x1.301e10dd5fbfap-21);
}

// exp(x^2 / 2) times the normal distribution's tail beyond x, from 0 to 15 or 39.
template <class V>
SUANZI_FORMULA V normal_tail_ratio(V x) {
  if constexpr (kIsSingle<V>) {
    return horner(x, 0x1p-1, 0x1.c11c6ap-2, 0x1.77a91ap-3, 0x1.4d58fap-5, 0x1.0e360ap-8) /
           horner(x, 0x1p+0, 0x1.acd064p+0, 0x1.340ee2p+0, 0x1.e140dep-2, 0x1.a1d09ap-4, 0x1.52a7d6p-7);
  } else {
    return horner(x, 0x1p-1, 0x1.a7d3f1de3cdd5p-1, 0x1.5bd9aa66a2eb3p-1, 0x1.6dc02b0afa082p-2, 0x1.0e430c6a171c7p-3,
                  0x1.23f5793d94d97p-5, 0x1.d258ee1d8338bp-8, 0x1.103b0d501ccb3p-10, 0x1.be5b6fe88b244p-14,
                  0x1.d3577cefe2b54p-18, 0x1.e06c5f3958792p-23) /
           horner(x, 0x1p+0, 0x1.3a0b0dbe6f47fp+1, 0x1.687ece0efb9c9p+1, 0x1.0017c2540ddfp+1, 0x1.f5905b0797c9cp-1,
                  0x1.64728e4a439f4p-2, 0x1.786f765b57bcap-4, 0x1.28978ec9fe1a3p-6, 0x1.577a81ba5c9fp-9,
                  0x1.184d070cc94f1p-12, 0x1.24dcee4d5eeacp-16, 0x1.2d0f885c3441bp-21);
  }
}

// The inverse of the numbers from 1 + i / 32 on, in six bits.
SUANZI_TABLE double kShortInverse[32] = {0x1p+0,   0x1.e8p-1, 0x1.d8p-1, 0x1.dp-1,  0x1.cp-1,  0x1.b8p-1, 0x1.a8p-1,
                                         0x1.ap-1, 0x1.98p-1, 0x1.88p-1, 0x1.8p-1,  0x1.78p-1, 0x1.7p-1,  0x1.68p-1,
                                         0x1.6p-1, 0x1.58p-1, 0x1.5p-1,  0x1.48p-1, 0x1.48p-1, 0x1.4p-1,  0x1.38p-1,
                                         0x1.3p-1, 0x1.3p-1,  0x1.28p-1, 0x1.2p-1,  0x1.2p-1,  0x1.18p-1, 0x1.1p-1,
                                         0x1.1p-1, 0x1.08p-1, 0x1.08p-1, 0x1p-1};

// Minus its logarithm, on a coarse grid.
SUANZI_TABLE double kLogHead[32] = {0x0p+0,
                                    0x1.894aa149f8p-5,
                                    0x1.4d3115d208p-4,
                                    0x1.9335e5d594p-4,
                                    0x1.1178e8227ep-3,
                                    0x1.365fcb015ap-3,
                                    0x1.823c16551ap-3,
                                    0x1.a93ed3c8aep-3,
                                    0x1.d1037f2656p-3,
                                    0x1.1178e8227ep-2,
                                    0x1.269621134ep-2,
                                    0x1.3c25277333p-2,
                                    0x1.522ae0738ap-2,
                                    0x1.68ac83e9c7p-2,
                                    0x1.7fafa3bd81p-2,
                                    0x1.973a343135p-2,
                                    0x1.af5295248dp-2,
                                    0x1.c7ff9c7455p-2,
                                    0x1.c7ff9c7455p-2,
                                    0x1.e148a1a272p-2,
                                    0x1.fb358af7a5p-2,
                                    0x1.0ae76e2d058p-1,
                                    0x1.0ae76e2d058p-1,
                                    0x1.188ee40f24p-1,
                                    0x1.269621134d8p-1,
                                    0x1.269621134d8p-1,
                                    0x1.35028ad9d9p-1,
                                    0x1.43d9ff2f92p-1,
                                    0x1.43d9ff2f92p-1,
                                    0x1.5322e268678p-1,
                                    0x1.5322e268678p-1,
                                    0x1.62e42fefa38p-1};

// The rest of that.
SUANZI_TABLE double kLogTail[32] = {0x0p+0,
                                    0x1.9a19a8be97661p-44,
                                    -0x1.53a2582f4e1efp-48,
                                    0x1.3115c3abd47dap-45,
                                    0x1.1ef78ce2d07f2p-45,
                                    -0x1.fd3a0afb9691bp-44,
                                    0x1.e0ddb9a631e83p-46,
                                    -0x1.8724350562169p-45,
                                    -0x1.84a7e75b6f6e4p-47,
                                    0x1.1ef78ce2d07f2p-44,
                                    -0x1.1b61f10522625p-44,
                                    0x1.83b54b606bd5cp-46,
                                    0x1.ebe708164c759p-45,
                                    -0x1.7af966c548a3p-44,
                                    0x1.46fb79bf6d4cbp-44,
                                    0x1.ab73b16bf4984p-44,
                                    -0x1.17cc552774458p-45,
                                    0x1.324911f56db29p-44,
                                    0x1.324911f56db29p-44,
                                    0x1.b36537e3375b2p-44,
                                    -0x1.def40b87d36d9p-44,
                                    -0x1.82de51de06076p-44,
                                    -0x1.82de51de06076p-44,
                                    -0x1.accec41d52e6cp-44,
                                    0x1.c93c1df5bb3b6p-44,
                                    0x1.c93c1df5bb3b6p-44,
                                    -0x1.bd1f01ab60655p-44,
                                    0x1.e267b0b7efae1p-44,
                                    0x1.e267b0b7efae1p-44,
                                    0x1.5ccc45d257531p-47,
                                    0x1.5ccc45d257531p-47,
                                    0x1.ef35793c7673p-45};

// 2^(i / 32).
SUANZI_TABLE double kRootOfTwo[32] = {0x1p+0,
                                      0x1.059b0d3158574p+0,
                                      0x1.0b5586cf9890fp+0,
                                      0x1.11301d0125b51p+0,
                                      0x1.172b83c7d517bp+0,
                                      0x1.1d4873168b9aap+0,
                                      0x1.2387a6e756238p+0,
                                      0x1.29e9df51fdee1p+0,
                                      0x1.306fe0a31b715p+0,
                                      0x1.371a7373aa9cbp+0,
                                      0x1.3dea64c123422p+0,
                                      0x1.44e086061892dp+0,
                                      0x1.4bfdad5362a27p+0,
                                      0x1.5342b569d4f82p+0,
                                      0x1.5ab07dd485429p+0,
                                      0x1.6247eb03a5585p+0,
                                      0x1.6a09e667f3bcdp+0,
                                      0x1.71f75e8ec5f74p+0,
                                      0x1.7a11473eb0187p+0,
                                      0x1.82589994cce13p+0,
                                      0x1.8ace5422aa0dbp+0,
                                      0x1.93737b0cdc5e5p+0,
                                      0x1.9c49182a3f09p+0,
                                      0x1.a5503b23e255dp+0,
                                      0x1.ae89f995ad3adp+0,
                                      0x1.b7f76f2fb5e47p+0,
                                      0x1.c199bdd85529cp+0,
                                      0x1.cb720dcef9069p+0,
                                      0x1.d5818dcfba487p+0,
                                      0x1.dfc97337b9b5fp+0,
                                      0x1.ea4afa2a490dap+0,
                                      0x1.f50765b6e454p+0};

// Its rounding error.
SUANZI_TABLE double kRootOfTwoError[32] = {0x0p+0,
                                           0x1.d73e2a475b465p-55,
                                           0x1.8a62e4adc610bp-54,
                                           -0x1.6c51039449b3ap-54,
                                           -0x1.19041b9d78a76p-55,
                                           0x1.e016e00a2643cp-54,
                                           0x1.9b07eb6c70573p-54,
                                           0x1.612e8afad1255p-55,
                                           0x1.6f46ad23182e4p-55,
                                           -0x1.63aeabf42eae2p-54,
                                           0x1.ada0911f09ebcp-55,
                                           0x1.89b7a04ef80dp-59,
                                           0x1.d4397afec42e2p-56,
                                           -0x1.07abe1db13cadp-55,
                                           0x1.6324c054647adp-54,
                                           -0x1.383c17e40b497p-54,
                                           -0x1.bdd3413b26456p-54,
                                           -0x1.16e4786887a99p-55,
                                           -0x1.41577ee04992fp-55,
                                           -0x1.d4c1dd41532d8p-54,
                                           0x1.6e9f156864b27p-54,
                                           -0x1.75fc781b57ebcp-57,
                                           0x1.c7c46b071f2bep-56,
                                           -0x1.d2f6edb8d41e1p-54,
                                           0x1.7a1cd345dcc81p-54,
                                           -0x1.5584f7e54ac3bp-56,
                                           0x1.11065895048ddp-55,
                                           0x1.503cbd1e949dbp-56,
                                           0x1.2ed02d75b3707p-55,
                                           -0x1.1a5cd4f184b5cp-54,
                                           -0x1.e9c23179c2893p-54,
                                           0x1.9d3e12dd8a18bp-54};

// The binary digits of 2 / pi, 48 at a time.
SUANZI_TABLE double kTwoOverPi[32] = {
    0x1.45f306dc9c88p+47, 0x1.529fc2757d1p+44,  0x1.ea69bb81b6c4p+47, 0x1.2b3278872082p+47, 0x1.fca2c757bd76p+47,
    0x1.8ac36e48dc74p+47, 0x1.09374b801924p+46, 0x1.77504e8c90ep+45,  0x1.fc3bd6396252p+47, 0x1.4e7dd1046beap+47,
    0x1.75da24274cep+45,  0x1.c09ad17df904p+46, 0x1.cc8eb1cc1a98p+45, 0x1.cfa4e422fc58p+45, 0x1.7bf250763ffp+47,
    0x1.2fffbc0b301ep+47, 0x1.de5e2316b414p+47, 0x1.b47db4d9fb3cp+46, 0x1.3e584dba7a3p+45,  0x1.fb34f2ff5168p+45,
    0x1.d49eeb1faf94p+46, 0x1.e2f67a0e73eep+47, 0x1.14a525d4d7f6p+47, 0x1.7ec47e35742p+46,  0x1.580cc11bf1ecp+46,
    0x1.aeafc33ef08p+46,  0x1.35e86c3b53c6p+47, 0x1.22c2bdcc361p+47,  0x1.9666157c528p+46,  0x1.a10237ff62p+46,
    0x1.35cc9cc41818p+46, 0x1.556ca73a8c9p+44};

// atan(i / 16).
SUANZI_TABLE double kArctangent[32] = {0x0p+0,
                                       0x1.ff55bb72cfdeap-5,
                                       0x1.fd5ba9aac2f6ep-4,
                                       0x1.7b97b4bce5b02p-3,
                                       0x1.f5b75f92c80ddp-3,
                                       0x1.362773707ebccp-2,
                                       0x1.6f61941e4def1p-2,
                                       0x1.a64eec3cc23fdp-2,
                                       0x1.dac670561bb4fp-2,
                                       0x1.0657e94db30dp-1,
                                       0x1.1e00babdefeb4p-1,
                                       0x1.345f01cce37bbp-1,
                                       0x1.4978fa3269ee1p-1,
                                       0x1.5d58987169b18p-1,
                                       0x1.700a7c5784634p-1,
                                       0x1.819d0b7158a4dp-1,
                                       0x1.921fb54442d18p-1,
                                       0x1.a1a25f2c82506p-1,
                                       0x1.b034f38649c88p-1,
                                       0x1.bde70ed439fe7p-1,
                                       0x1.cac7c57846f9ep-1,
                                       0x1.d6e57cf4f0acap-1,
                                       0x1.e24dd44c855d1p-1,
                                       0x1.ed0d97c9041c9p-1,
                                       0x1.f730bd281f69bp-1,
                                       0x1.006132e34d617p+0,
                                       0x1.04e67277a01d7p+0,
                                       0x1.092ce471853ccp+0,
                                       0x1.0d38f2c5ba09fp+0,
                                       0x1.110eb007f39f7p+0,
                                       0x1.14b1dd5f90ce1p+0,
                                       0x1.1825f074030d9p+0};

// Its rounding error.
SUANZI_TABLE double kArctangentError[32] = {0x0p+0,
                                            -0x1.c934d86d23f1dp-60,
                                            -0x1.cd37686760c17p-59,
                                            0x1.347b0b4f881cap-58,
                                            0x1.8ab6e3cf7afbdp-57,
                                            -0x1.963a544b672d8p-57,
                                            -0x1.c63aae6f6e918p-56,
                                            -0x1.24dec1b50b7ffp-56,
                                            0x1.a2b7f222f65e2p-56,
                                            -0x1.d5b495f6349e6p-56,
                                            -0x1.928df287a668fp-58,
                                            0x1.1021137c71102p-55,
                                            0x1.2419a87f2a458p-56,
                                            0x1.0028e4bc5e7cap-57,
                                            -0x1.8c34d25aadef6p-56,
                                            -0x1.bf76229d3b917p-56,
                                            0x1.1a62633145c07p-55,
                                            -0x1.8b4c3611182fcp-57,
                                            -0x1.be88d6936f833p-55,
                                            -0x1.a2b56372c05efp-56,
                                            0x1.0dae13ad18a6bp-55,
                                            -0x1.763b9456ae66ep-55,
                                            0x1.f7ac612ab33d8p-55,
                                            -0x1.2629e3b5da49p-58,
                                            0x1.007887af0cbbdp-56,
                                            0x1.b343dfa868d93p-54,
                                            0x1.7115496c13eb6p-57,
                                            0x1.269f9b3e200c2p-55,
                                            -0x1.bd0dc231bfd7p-54,
                                            -0x1.12b2ff85e55p-54,
                                            -0x1.212d570a63fa2p-56,
                                            -0x1.9523f0af0d3b5p-58};
