package io.bloomgate.filter;

import java.util.UUID;
import java.util.function.IntFunction;

/** Endless supplies of distinct keys that are very much alike, on which weak hashes fail. */
enum KeyFamily {
  EMAILS,
  DIGITS,
  PADDED_TOKENS,
  UUIDS,
  LONG_COMMON_TAIL,
  TWO_LETTERS,
  ONE_CHAR_A_WORD,
  EQUAL_HASH_CODES,
  CYRILLIC,
  HIGH_BYTES_ONLY,
  WIDE_TAIL;

  String key(int number) {
    return switch (this) {
      case EMAILS -> "user" + number + "@example.com";
      case DIGITS -> Integer.toString(number);
      case PADDED_TOKENS -> "tok_" + Long.toHexString(1L << 60 | number);
      case UUIDS -> new UUID((long) number << 16 | 0x7000, Long.MIN_VALUE).toString();
      case LONG_COMMON_TAIL -> number + "/orders/archive".repeat(4);
      case TWO_LETTERS -> spell(number, 1, bit -> bit == 0 ? "a" : "b");
      case ONE_CHAR_A_WORD -> spell(number, 6, digit -> "-------" + (char) ('0' + digit));
      case EQUAL_HASH_CODES -> spell(number, 1, bit -> bit == 0 ? "Aa" : "BB");
      case CYRILLIC -> spell(number, 4, digit -> Character.toString(0x430 + digit)) + "@mail.ru";
      case HIGH_BYTES_ONLY -> spell(number, 6, digit -> Character.toString(0x4E00 + (digit << 8)));
      case WIDE_TAIL -> "customer" + number + Character.toString(0x1F600);
    };
  }

  private static String spell(int number, int bitsPerDigit, IntFunction<String> digit) {
    var text = new StringBuilder();
    for (int shift = 0; shift < 24; shift += bitsPerDigit) {
      text.append(digit.apply((number >>> shift) & ((1 << bitsPerDigit) - 1)));
    }
    return text.toString();
  }
}
