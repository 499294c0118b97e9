package io.bloomgate.sql;

import org.jspecify.annotations.Nullable;

/** A text cut into tokens, with its literals lifted out. */
public final class Lexed {
  /** A literal whose value is not known exactly, such as a decimal or a hexadecimal string. */
  public static final class Unread {
    private final String raw;

    Unread(String raw) {
      this.raw = raw;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Unread && raw.equals(((Unread) other).raw);
    }

    @Override
    public int hashCode() {
      return raw.hashCode();
    }

    /** Never the literal: it may be a key. */
    @Override
    public String toString() {
      return "(literal)";
    }
  }

  /** The kinds of token. */
  enum Kind {
    WORD(0),
    QUOTED_NAME(1),
    STRING(2),
    NUMBER(3),
    PARAMETER(4),
    VARIABLE(5),
    SYMBOL(6);

    final int index;

    Kind(int index) {
      this.index = index;
    }
  }

  /** Ints for each token: its start, its end, and its kind with its ordinal above that. */
  static final int STRIDE = 3;

  static final int KIND_BITS = 3;
  static final int KIND_MASK = (1 << KIND_BITS) - 1;
  private static final Kind[] KINDS = Kind.values();

  final String text;
  final Syntax syntax;
  final int size;
  final int parameters;

  /** Why the server or its driver may read the text differently, if they may. */
  final @Nullable String doubt;

  private final int[] tokens;
  private final String shape;
  private final @Nullable Object[] literals;

  Lexed(
      String text,
      Syntax syntax,
      int[] tokens,
      int size,
      int parameters,
      String shape,
      @Nullable Object[] literals,
      @Nullable String doubt) {
    this.text = text;
    this.syntax = syntax;
    this.tokens = tokens;
    this.size = size;
    this.parameters = parameters;
    this.shape = shape;
    this.literals = literals;
    this.doubt = doubt;
  }

  /**
   * The text from its first to its last token, with a marker for each lifted literal. Equal shapes
   * under one syntax have the same plan. It may hold other literals, so it is not fit for a log.
   */
  public String shape() {
    return shape;
  }

  /** The lifted values in order: String, Long or {@link Unread}. The array is not a copy. */
  public @Nullable Object[] literals() {
    return literals;
  }

  int start(int token) {
    return tokens[token * STRIDE];
  }

  int end(int token) {
    return tokens[token * STRIDE + 1];
  }

  Kind kind(int token) {
    return KINDS[tokens[token * STRIDE + 2] & KIND_MASK];
  }

  /** The token's index among the values, or -1 if it is no parameter and no lifted literal. */
  int valueIndex(int token) {
    int ordinal = tokens[token * STRIDE + 2] >> KIND_BITS;
    return ordinal < 0 || kind(token) == Kind.PARAMETER ? ordinal : parameters + ordinal;
  }

  boolean isValue(int token) {
    Kind kind = kind(token);
    return kind == Kind.STRING || kind == Kind.NUMBER || kind == Kind.PARAMETER;
  }

  /** Whether the token is this symbol or, in any letter case, this upper-case word. */
  boolean is(int token, String expected) {
    return token >= 0 && token < size && Chars.spell(text, start(token), end(token), expected);
  }
}
