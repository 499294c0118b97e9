package io.bloomgate.config;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Reads words as people type them, and finds the word that a typo meant. */
final class Spelling {
  private static final int LONGEST_WORD = 100;

  private Spelling() {}

  static String of(Enum<?> constant) {
    return lower(constant.name()).replace('_', '-');
  }

  static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  /** Trims blanks, and the invisible characters that come with text pasted from a web page. */
  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  static boolean isBlank(char c) {
    return c <= ' ' || Character.isSpaceChar(c) || Character.getType(c) == Character.FORMAT;
  }

  static <E extends Enum<E>> E choice(String text, E[] constants) {
    List<String> words = Arrays.stream(constants).map(Spelling::of).collect(Collectors.toList());
    return constants[words.indexOf(choice(text, words))];
  }

  static String choice(String text, List<String> words) {
    String word = lower(Normalizer.normalize(trim(text), Normalizer.Form.NFKC)).replace('_', '-');
    if (words.contains(word)) {
      return word;
    }
    String nearest = nearest(word, words);
    throw new IllegalArgumentException(
        "'"
            + text
            + "' is not one of "
            + String.join(", ", words)
            + (isNear(word, nearest) ? ". Did you mean " + nearest + "?" : "."));
  }

  static boolean flag(String text) {
    switch (lower(text)) {
      case "yes":
      case "on":
      case "1":
        return true;
      case "no":
      case "off":
      case "0":
        return false;
      default:
        return choice(text, Arrays.asList("true", "false")).equals("true");
    }
  }

  /** Prefers a word that contains the typed one, so that "rate" finds "false-positive-rate". */
  static String nearest(String typed, List<String> words) {
    String word = lower(typed);
    return Collections.min(
        words,
        Comparator.comparing((String other) -> !isNear(word, other))
            .thenComparingInt(other -> distance(word, lower(other))));
  }

  static boolean isNear(String typed, String word) {
    String lower = lower(word);
    return (typed.length() > 2 && lower.contains(lower(typed)))
        || distance(lower(typed), lower) <= Math.max(1, lower.length() / 3);
  }

  /** Counts the insertions, deletions, changes and swaps that turn one word into the other. */
  private static int distance(String a, String b) {
    if (Math.max(a.length(), b.length()) > LONGEST_WORD) {
      return a.equals(b) ? 0 : Integer.MAX_VALUE;
    }
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int change = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
