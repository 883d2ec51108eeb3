// Logarithms, powers and trigonometry, in the part of C that C++, CUDA and OpenCL share. The host
// includes this file and a kernel is given its text, so both take the same steps to the same bits.
// Each defines FUNCTION, CONSTANT and the primitives of gpu/dialect.h that are used here.
//
// A table and a Taylor series give a sum of two doubles with a relative error below 2^-64, which
// is rounded once. So an answer that a double can hold is exact, and nearly all others are the
// nearest. The use of tables is Tang's, and the sums and products of pairs are Dekker's.
//
// WebAssembly has no fused multiply-add, so a product is made exact by shortening its factors.
// A product that is added to must be a `real_multiply`, which no compiler fuses. Nothing branches
// but the reduction of a huge angle, so that loops vectorise, and any argument is harmless.

// The tail is at most about 2^-24 of the head, unless a comment says otherwise.
typedef struct {  // NOLINT(modernize-use-using): it is C.
  f64 head;
  f64 tail;
} Pair;

FUNCTION Pair pair_of(f64 head, f64 tail) {
  const Pair made = {head, tail};
  return made;
}
FUNCTION f64 pair_rounded(Pair a) { return a.head + a.tail; }

FUNCTION f64 times_plus(f64 a, f64 b, f64 c) { return real_multiply(a, b) + c; }
// a + b x + ... + e x^4, by Estrin's scheme, whose steps need not wait for one another.
FUNCTION f64 quartic(f64 x, f64 a, f64 b, f64 c, f64 d, f64 e) {
  const f64 x2 = real_multiply(x, x);
  return times_plus(real_multiply(x2, x2), e,
                    times_plus(x2, times_plus(x, d, c), times_plus(x, b, a)));
}
FUNCTION f64 real_infinity() { return real_from_bits((w64)0x7ffu << 52); }
FUNCTION f64 real_nan() { return real_from_bits((w64)0xfffu << 51); }
FUNCTION w64 sign_bit_of(f64 x) { return real_bits(x) & ((w64)1u << 63); }
FUNCTION f64 flip_sign(f64 x, w64 sign_bit) { return real_from_bits(real_bits(x) ^ sign_bit); }
// A compiler turns some uses of `?:` into branches, which keep a loop from being vectorised.
FUNCTION f64 real_if(bool condition, f64 then, f64 otherwise) {
  const w64 mask = (w64)0u - (w64)condition;
  return real_from_bits((real_bits(then) & mask) | (real_bits(otherwise) & ~mask));
}
FUNCTION Pair pair_if(bool condition, Pair then, Pair otherwise) {
  return pair_of(real_if(condition, then.head, otherwise.head),
                 real_if(condition, then.tail, otherwise.tail));
}
FUNCTION f64 real_within(f64 x, f64 bound) {
  const f64 capped = real_if(x < bound, x, bound);
  return real_if(capped > -bound, capped, -bound);
}

// Adding this rounds a number to a whole one, which is then in the low bits of the sum.
CONSTANT f64 kRounder = 0x1.8p52;

// The product of two of these is exact.
FUNCTION f64 first_26_bits(f64 x) { return real_from_bits(real_bits(x) & (~(w64)0u << 27)); }
FUNCTION Pair pair_shortened(Pair a) {
  const f64 head = first_26_bits(a.head);
  return pair_of(head, (a.head - head) + a.tail);
}

// a + b exactly. For the first, a is zero or no smaller than b.
FUNCTION Pair pair_of_ordered_sum(f64 a, f64 b) {
  const f64 sum = a + b;
  return pair_of(sum, (a - sum) + b);
}
FUNCTION Pair pair_of_sum(f64 a, f64 b) {
  const f64 sum = a + b;
  const f64 from_b = sum - a;
  return pair_of(sum, (a - (sum - from_b)) + (b - from_b));
}

FUNCTION Pair pair_product(Pair left, Pair right) {
  const Pair a = pair_shortened(left);
  const Pair b = pair_shortened(right);
  return pair_of(real_multiply(a.head, b.head),
                 times_plus(a.head, b.tail, real_multiply(a.tail, pair_rounded(right))));
}

FUNCTION Pair pair_quotient(Pair a, Pair divisor) {
  const Pair b = pair_shortened(divisor);
  const f64 inverse = 1.0 / pair_rounded(divisor);
  const f64 head = first_26_bits(real_multiply(pair_rounded(a), inverse));
  const f64 rest = times_plus(-head, b.tail, times_plus(-head, b.head, a.head) + a.tail);
  return pair_of(head, real_multiply(rest, inverse));
}

// ln(x) = k ln(2) + ln(128 / j) + ln(1 + r), for a finite x above zero, with a relative error
// below 2^-66.
FUNCTION Pair pair_logarithm(f64 x) {
  const bool is_subnormal = x < 0x1p-1022;
  const w64 bits = real_bits(real_multiply(x, real_if(is_subnormal, 0x1p52, 1.0)));
  // This carries into the exponent where that puts m between 0.707 and 1.414.
  const w64 biased = (bits + (real_bits(1.0) - real_bits(0x1.6ap-1))) >> 52;
  const f64 m = real_from_bits(bits - (biased << 52) + real_bits(1.0));
  const f64 k = real_from_bits(real_bits(kRounder) + biased) -
                real_if(is_subnormal, kRounder + 1075.0, kRounder + 1023.0);

  const f64 j = 128.0 / m + kRounder;
  const w64 row = real_bits(j) - real_bits(kRounder + 91.0);
  const f64 factor = real_multiply(j - kRounder, 0x1p-7);
  // A multiple of 2^-60 below 2^-7, and so exact.
  const f64 m_head = first_26_bits(m);
  const f64 r = times_plus(m - m_head, factor, times_plus(m_head, factor, -1.0));

  const f64 higher =
      quartic(r, -1.0 / 4, 1.0 / 5, -1.0 / 6, 1.0 / 7, times_plus(r, 1.0 / 9, -1.0 / 8));
  const f64 series =
      real_multiply(real_multiply(real_multiply(r, r), r), times_plus(r, higher, 1.0 / 3));

  const f64 r_head = first_26_bits(r);
  const Pair linear = pair_of_ordered_sum(times_plus(k, kLn2[0], kLogs[row][0]), r);
  const Pair square =
      pair_of_ordered_sum(linear.head, real_multiply(real_multiply(-0.5, r_head), r_head));
  const f64 rest = times_plus(real_multiply(-0.5, r - r_head), r + r_head,
                              times_plus(k, kLn2[1], kLogs[row][1]));
  return pair_of_ordered_sum(square.head, series + (rest + (linear.tail + square.tail)));
}

// Infinity and NaN are their own logarithms.
FUNCTION f64 logarithm_or_limit(f64 x, Pair logarithm) {
  return real_if(x < real_infinity(), pair_rounded(logarithm), x);
}

// These four take arguments above zero.
FUNCTION f64 elementary_ln(f64 x) { return logarithm_or_limit(x, pair_logarithm(x)); }
FUNCTION f64 elementary_log2(f64 x) {
  return logarithm_or_limit(x, pair_product(pair_logarithm(x), pair_of(kLog2OfE[0], kLog2OfE[1])));
}
FUNCTION f64 elementary_log10(f64 x) {
  return logarithm_or_limit(x,
                            pair_product(pair_logarithm(x), pair_of(kLog10OfE[0], kLog10OfE[1])));
}
FUNCTION f64 elementary_log(f64 base, f64 x) {
  const Pair above = pair_logarithm(x);
  const Pair below = pair_logarithm(base);
  const f64 plain = logarithm_or_limit(x, above) / logarithm_or_limit(base, below);
  const f64 precise = pair_rounded(pair_quotient(above, below));
  return real_if((plain != 0.0) & (fabs(plain) < real_infinity()), precise, plain);
}

// e^x = 2^(n / 64) e^r. The tail of x is at most a unit in the last place of its head.
FUNCTION f64 exponential_of(Pair x) {
  const f64 bounded = real_within(x.head, 750.0);
  const f64 rounded = times_plus(bounded, 1.0 / kExpStep[0], kRounder);
  const f64 n = rounded - kRounder;
  const Pair r = pair_of(times_plus(-n, kExpStep[0], bounded),
                         times_plus(-n, kExpStep[1], real_if(bounded == x.head, x.tail, 0.0)));
  const f64 t = pair_rounded(r);
  const f64 series = real_multiply(
      real_multiply(t, t),
      quartic(t, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, times_plus(t, 1.0 / 5040, 1.0 / 720)));

  const w64 row = real_bits(rounded) & 63u;
  const Pair power = pair_of(kPowersOfTwo[row][0], kPowersOfTwo[row][1]);
  const Pair step = pair_shortened(r);
  const Pair linear = pair_of_ordered_sum(power.head, real_multiply(power.head, step.head));
  const f64 rest = times_plus(power.tail, t + series, power.tail) + linear.tail;
  const f64 unscaled = linear.head + times_plus(power.head, step.tail + series, rest);

  // The power of two may be beyond a double, so it is applied in halves. A subnormal result is
  // then rounded twice.
  const w64 both_biased = (real_bits(rounded) - real_bits(kRounder - 2046.0 * 64)) >> 6;
  const w64 first_biased = both_biased >> 1;
  return real_multiply(real_multiply(unscaled, real_from_bits(first_biased << 52)),
                       real_from_bits((both_biased - first_biased) << 52));
}

FUNCTION f64 elementary_exp(f64 x) { return real_if(x == x, exponential_of(pair_of(x, 0.0)), x); }

// With C's answers for zeros, infinities and NaN. A large y magnifies the logarithm's error, up
// to a tenth of a unit in the last place.
FUNCTION f64 elementary_pow(f64 x, f64 y) {
  const f64 size = fabs(x);
  // Past this bound, every power overflows, vanishes or is 1.
  const Pair exponent = pair_product(pair_logarithm(size), pair_of(real_within(y, 0x1p64), 0.0));
  f64 power = exponential_of(pair_of_ordered_sum(exponent.head, exponent.tail));
  const f64 limit = real_if((size == 0.0) == (y < 0.0), real_infinity(), 0.0);
  power = real_if((size == 0.0) | (size == real_infinity()), limit, power);

  const f64 fraction = y - floor(y);  // NaN for an infinity, which counts as even.
  const f64 halved = real_multiply(y, 0.5);
  power = flip_sign(power, sign_bit_of(real_if(halved - floor(halved) == 0.5, x, 0.0)));
  power = real_if((fraction > 0.0) & (x < 0.0) & (size < real_infinity()), real_nan(), power);
  power = real_if((x != x) | (y != y), real_nan(), power);
  power = real_if((x == 1.0) | (y == 0.0), 1.0, power);
  // As where the exponent is a constant.
  return real_if(y == 2.0, real_multiply(x, x), power);
}

// An angle is `steps` of pi / 128, of which the low 8 bits count, and the rest.
typedef struct {  // NOLINT(modernize-use-using): it is C.
  w64 steps;
  Pair rest;
} Angle;

FUNCTION bool is_huge_angle(f64 x) { return fabs(x) >= 0x1p20; }

// After Cody and Waite. There are under 2^26 steps, so only the last product is rounded.
FUNCTION Angle modest_angle(f64 x) {
  const f64 rounded = times_plus(x, 1.0 / (kAngleStep[0] + kAngleStep[1]), kRounder);
  const f64 n = rounded - kRounder;
  const f64 most = times_plus(-n, kAngleStep[1], times_plus(-n, kAngleStep[0], x));
  const Pair rest = pair_of_sum(most, real_multiply(-n, kAngleStep[2]));
  const Angle angle = {real_bits(rounded),
                       pair_of_ordered_sum(rest.head, times_plus(-n, kAngleStep[3], rest.tail))};
  return angle;
}

// After Payne and Hanek. x is a whole number times a power of two, so the leading bits of
// 1 / (2 pi) give only whole turns. The next 192 give the fraction of a turn to within 2^-139.
FUNCTION Angle huge_angle(f64 x) {
  const w64 bits = real_bits(fabs(x));
  const w64 low_word = (u32)bits;
  const w64 high_word = ((bits >> 32) & 0xfffffu) | 0x100000u;
  const u32 skipped = (u32)(bits >> 52) - (1075u - 64u);
  u32 turn[6];
  w64 carry = 0u;
  for (u32 i = 6u; i-- > 0u;) {
    const u32 at = skipped / 32u + i;
    const w64 word =
        (u32)((((w64)kTurnBits[at] << 32) | kTurnBits[at + 1u]) >> (32u - skipped % 32u));
    const w64 product = word * low_word;
    carry += (u32)product;
    turn[i] = (u32)carry;
    carry = (carry >> 32) + (product >> 32) + word * high_word;
  }
  const u32 steps = (turn[0] + 0x800000u) >> 24;
  f64 unit = 0x1p-24;
  Pair rest = pair_of(real_multiply((f64)(i32)(turn[0] - (steps << 24)), unit), 0.0);
  for (u32 i = 1u; i < 6u; ++i) {
    unit = real_multiply(unit, 0x1p-32);
    const Pair sum = pair_of_sum(rest.head, real_multiply((f64)turn[i], unit));
    rest = pair_of(sum.head, sum.tail + rest.tail);
  }
  rest = pair_product(rest, pair_of(kAngleStep[0], kAngleStep[1] + kAngleStep[2]));
  const w64 sign = sign_bit_of(x);
  const Angle angle = {x < 0.0 ? 256u - steps : steps,
                       pair_of_ordered_sum(flip_sign(rest.head, sign), flip_sign(rest.tail, sign))};
  return angle;
}

// An infinity gives NaN.
FUNCTION Angle elementary_angle(f64 x) {
  if (is_huge_angle(x) && fabs(x) < real_infinity()) return huge_angle(x);
  return modest_angle(x);
}

FUNCTION Pair sine_of_steps(w64 steps) {
  // The second quarter of a turn mirrors the first.
  const w64 mirror = (w64)0u - ((steps >> 6) & 1u);
  const w64 row = ((steps ^ mirror) & 63u) - mirror;
  const w64 sign = (steps >> 7) << 63;
  return pair_of(flip_sign(kSines[row][0], sign), flip_sign(kSines[row][1], sign));
}

// sin(a + r) = sin(a) + cos(a) r + sin(a) (cos(r) - 1) + cos(a) (sin(r) - r)
FUNCTION Pair pair_sine(Pair sine, Pair cosine, Pair rest) {
  const f64 r = rest.head;
  const f64 square = real_multiply(r, r);
  f64 even = times_plus(square, 1.0 / 40320, -1.0 / 720);
  even = times_plus(square, even, 1.0 / 24);
  even = times_plus(real_multiply(square, square), even, real_multiply(-r, rest.tail));
  even = times_plus(square, -0.5, even);
  f64 odd = times_plus(square, -1.0 / 5040, 1.0 / 120);
  odd = times_plus(square, odd, -1.0 / 6);
  odd = real_multiply(real_multiply(square, r), odd);

  const Pair step = pair_shortened(rest);
  const Pair linear = pair_of_ordered_sum(sine.head, real_multiply(cosine.head, step.head));
  f64 small = times_plus(cosine.tail, step.head, sine.tail + linear.tail);
  small = times_plus(pair_rounded(cosine), step.tail + odd, small);
  return pair_of_ordered_sum(linear.head, times_plus(pair_rounded(sine), even, small));
}

FUNCTION Pair sine_of_angle(Angle a) {
  return pair_sine(sine_of_steps(a.steps), sine_of_steps(a.steps + 64u), a.rest);
}
FUNCTION Pair cosine_of_angle(Angle a) {
  const Pair sine = sine_of_steps(a.steps);
  return pair_sine(sine_of_steps(a.steps + 64u), pair_of(-sine.head, -sine.tail), a.rest);
}

// Below this, an angle is its own sine and tangent.
CONSTANT f64 kTinyAngle = 0x1p-60;

// These four take the angle of x as well, so that a loop can leave out huge ones.
FUNCTION f64 elementary_sin(f64 x, Angle a) {
  return real_if(fabs(x) < kTinyAngle, x, sine_of_angle(a).head);
}
FUNCTION f64 elementary_cos(f64 x, Angle a) { return real_if(x == x, cosine_of_angle(a).head, x); }
FUNCTION f64 elementary_tan(f64 x, Angle a) {
  const f64 tangent = pair_rounded(pair_quotient(sine_of_angle(a), cosine_of_angle(a)));
  return real_if(fabs(x) < kTinyAngle, x, tangent);
}
FUNCTION f64 elementary_cot(f64 x, Angle a) {
  const f64 cotangent = pair_rounded(pair_quotient(cosine_of_angle(a), sine_of_angle(a)));
  return real_if(fabs(x) < kTinyAngle, 1.0 / x, cotangent);
}

// The angle of a point from the x axis, from the sizes of its coordinates, the greater of which
// is between 2^-500 and 2^500. With c the nearest 32nd to their ratio t,
// atan(t) = atan(c) + atan((t - c) / (1 + t c)).
FUNCTION f64 angle_of_point(Pair y, Pair x, bool is_leftwards) {
  const bool is_steep = y.head > x.head;
  const Pair lesser = pair_if(is_steep, x, y);
  const Pair greater = pair_if(is_steep, y, x);
  const f64 j = times_plus(real_within(fabs(lesser.head / greater.head), 1.0), 32.0, kRounder);
  const f64 c = real_multiply(j - kRounder, 0x1p-5);
  const Pair a = pair_shortened(lesser);
  const Pair b = pair_shortened(greater);
  const Pair u =
      pair_quotient(pair_of_sum(times_plus(-c, b.head, a.head), times_plus(-c, b.tail, a.tail)),
                    pair_of(times_plus(c, a.head, b.head), times_plus(c, a.tail, b.tail)));

  const f64 t = pair_rounded(u);
  const f64 square = real_multiply(t, t);
  const f64 series = quartic(square, -1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11);
  const w64 row = real_bits(j) - real_bits(kRounder);
  const Pair linear = pair_of_ordered_sum(kArctangents[row][0], u.head);
  const f64 rest =
      times_plus(real_multiply(square, t), series, u.tail + (kArctangents[row][1] + linear.tail));

  // That is the angle from the nearest axis.
  const f64 quarters = real_if(is_steep, 1.0, real_if(is_leftwards, 2.0, 0.0));
  const f64 way = real_if(is_steep == is_leftwards, 1.0, -1.0);
  const Pair angle =
      pair_of_ordered_sum(real_multiply(quarters, kRightAngle[0]), real_multiply(way, linear.head));
  return angle.head + times_plus(way, rest, times_plus(quarters, kRightAngle[1], angle.tail));
}

FUNCTION f64 elementary_atan2(f64 y, f64 x) {
  const f64 greater = real_if(fabs(y) > fabs(x), fabs(y), fabs(x));
  const f64 scale = real_if(greater > 0x1p300, 0x1p-600, real_if(greater < 0x1p-300, 0x1p600, 1.0));
  // Beside an infinity, any finite number counts as zero.
  const f64 factor = real_if(greater == real_infinity(), 0.0, scale);
  const f64 height = real_if(fabs(y) == real_infinity(), 1.0, real_multiply(fabs(y), factor));
  const f64 width =
      real_if((fabs(x) == real_infinity()) | (greater == 0.0), 1.0, real_multiply(fabs(x), factor));
  const f64 angle = angle_of_point(pair_of(height, 0.0), pair_of(width, 0.0),
                                   flip_sign(1.0, sign_bit_of(x)) < 0.0);
  const f64 slope = fabs(y) / x;
  const f64 size = real_if((slope < kTinyAngle) & (x > 0.0), slope, angle);
  return real_if((x != x) | (y != y), real_nan(), flip_sign(size, sign_bit_of(y)));
}

FUNCTION f64 elementary_atan(f64 x) { return elementary_atan2(x, 1.0); }

// sqrt(1 - x^2), for x from -1 to 1.
FUNCTION Pair other_leg(f64 x) {
  const Pair square = pair_product(pair_of_ordered_sum(1.0, -x), pair_of_ordered_sum(1.0, x));
  const f64 root = sqrt(pair_rounded(square));
  const f64 head = first_26_bits(root);
  const f64 tail = (times_plus(-head, head, square.head) + square.tail) / (root + head);
  return pair_of(head, real_if(root == 0.0, 0.0, tail));
}

FUNCTION f64 elementary_asin(f64 x) {
  const f64 angle = angle_of_point(pair_of(fabs(x), 0.0), other_leg(x), false);
  return real_if(fabs(x) >= kTinyAngle, flip_sign(angle, sign_bit_of(x)), x);
}
FUNCTION f64 elementary_acos(f64 x) {
  const f64 angle = angle_of_point(other_leg(x), pair_of(fabs(x), 0.0), x < 0.0);
  return real_if(x == x, angle, x);
}
