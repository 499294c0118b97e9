package io.bloomgate.sql;

import io.bloomgate.sql.Lexed.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Collects the lexer's tokens, lifts the literals out and builds the shape. */
final class TokenBuffer {
  /** Starts a marker in a shape. The lexer refuses any text that holds it. */
  static final char MARKER = '\0';

  private static final Object[] NO_LITERALS = {};

  private final String text;
  private final Syntax syntax;
  private int[] tokens;
  private int size;
  private int parameters;
  private int lifted;
  private int shapeStart = -1;
  private int shapeEnd;
  private boolean inSetStatement;
  private boolean followsSet;
  private boolean driversDiffer;
  private @Nullable String doubt;

  TokenBuffer(String text, Syntax syntax) {
    this.text = text;
    this.syntax = syntax;
    this.tokens = new int[Lexed.STRIDE * Math.min(text.length() / 4 + 4, 256)];
  }

  static Lexed unreadable(Syntax syntax, String why) {
    return new Lexed("", syntax, new int[0], 0, 0, MARKER + "!" + why, NO_LITERALS, why);
  }

  void add(Kind kind, int start, int end) {
    int ordinal = -1;
    if (kind == Kind.PARAMETER) {
      ordinal = parameters++;
    } else if (kind == Kind.STRING || kind == Kind.NUMBER) {
      ordinal = isReadByRecogniser(kind) ? -1 : lifted++;
    } else if (size == 0 || was(1, ";")) {
      followsSet |= inSetStatement;
      inSetStatement = Chars.spell(text, start, end, "SET");
    } else if (inSetStatement && Chars.spell(text, start, end, "FOR")) {
      inSetStatement = false; // MariaDB's SET STATEMENT ... FOR runs an ordinary statement.
    }
    int slot = size++ * Lexed.STRIDE;
    if (slot == tokens.length) {
      tokens = Arrays.copyOf(tokens, slot * 2);
    }
    tokens[slot] = start;
    tokens[slot + 1] = end;
    tokens[slot + 2] = (ordinal << Lexed.KIND_BITS) | kind.index;
    cover(start, end);
  }

  /** A literal that decides the plan must stay in the shape, or two plans would share one. */
  private boolean isReadByRecogniser(Kind kind) {
    if (inSetStatement || !was(1, "(")) {
      return inSetStatement;
    }
    return kind == Kind.NUMBER ? was(2, "VARCHAR") || was(2, "VARYING") : was(2, "SET_CONFIG");
  }

  /** Makes the range part of the shape. */
  void cover(int start, int end) {
    shapeStart = shapeStart < 0 ? start : shapeStart;
    shapeEnd = Math.max(shapeEnd, end);
  }

  /** Whether the token that many places back is this symbol or word. */
  boolean was(int back, String expected) {
    int slot = (size - back) * Lexed.STRIDE;
    return slot >= 0 && Chars.spell(text, tokens[slot], tokens[slot + 1], expected);
  }

  boolean lastIsString() {
    return size > 0 && (tokens[size * Lexed.STRIDE - 1] & Lexed.KIND_MASK) == Kind.STRING.index;
  }

  /** Notes why the server or its driver may read the text differently. */
  void doubtIf(boolean condition, String why) {
    doubt = condition ? why : doubt;
  }

  /** Notes a spot at which a driver may lose track of what is a string or a comment. */
  void doubtParametersIf(boolean condition) {
    driversDiffer |= condition;
  }

  Lexed finish() {
    doubtIf(driversDiffer && text.indexOf('?') >= 0, "text in which drivers find other parameters");
    doubtIf(followsSet && syntax.matters(text), "text that its own SET may give another meaning");
    Object[] literals = lifted == 0 ? NO_LITERALS : new Object[lifted];
    String shape = lifted == 0 ? text.substring(Math.max(shapeStart, 0), shapeEnd) : lift(literals);
    if (doubt != null) {
      shape = MARKER + "!" + doubt + MARKER + shape;
    }
    return new Lexed(text, syntax, tokens, size, parameters, shape, literals, doubt);
  }

  private String lift(Object[] literals) {
    // Each literal is at least one char long, and its marker two.
    char[] shape = new char[shapeEnd - shapeStart + lifted];
    int length = 0;
    int copied = shapeStart;
    for (int slot = 0; slot < size * Lexed.STRIDE; slot += Lexed.STRIDE) {
      int ordinal = tokens[slot + 2] >> Lexed.KIND_BITS;
      int kind = tokens[slot + 2] & Lexed.KIND_MASK;
      if (ordinal < 0 || kind == Kind.PARAMETER.index) {
        continue;
      }
      int start = tokens[slot];
      text.getChars(copied, start, shape, length);
      length += start - copied;
      copied = tokens[slot + 1];
      shape[length++] = MARKER;
      if (kind == Kind.NUMBER.index) {
        shape[length++] = '0';
        literals[ordinal] = Literals.number(text, start, copied);
      } else {
        literals[ordinal] = Literals.string(text, start, copied, syntax);
        // A prefix or quote can change a type or a label, and a moving time changes the plan.
        boolean time = Literals.mayNameATime(literals[ordinal], syntax.family);
        shape[length++] = time ? '@' : text.charAt(start);
      }
    }
    text.getChars(copied, shapeEnd, shape, length);
    return new String(shape, 0, length + shapeEnd - copied);
  }
}
