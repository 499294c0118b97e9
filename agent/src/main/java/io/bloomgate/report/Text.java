package io.bloomgate.report;

import java.util.List;

/** Lays out paragraphs and tables for a terminal. */
public final class Text {
  private static final int WIDTH = 100;
  private static final int WIDEST_LABEL = 32;

  private final StringBuilder out = new StringBuilder();

  public void line(String line) {
    out.append(line).append('\n');
  }

  /** Wraps each line of the text, indenting all but the first as far as {@code lead} reaches. */
  public void paragraph(String lead, String text) {
    String start = lead;
    for (String line : text.split("\n", -1)) {
      String rest = line;
      do {
        int room = WIDTH - lead.length();
        int end = rest.length() <= room ? -1 : breakBefore(rest, room);
        line(start + (end <= 0 ? rest : rest.substring(0, end)));
        rest = end <= 0 ? "" : rest.substring(end + 1);
        start = spaces(lead.length());
      } while (!rest.isEmpty());
    }
  }

  /** Never parts a number from its unit. */
  private static int breakBefore(String text, int limit) {
    int end = text.lastIndexOf(' ', limit);
    return end > 0 && Character.isDigit(text.charAt(end - 1)) ? breakBefore(text, end - 1) : end;
  }

  /**
   * Aligns each column as {@code alignment} says for it: {@code l} or {@code r}. A long first cell
   * gets a line of its own, so that it does not push every row's figures off the screen.
   */
  public void table(String alignment, List<String[]> rows) {
    int[] widths = new int[alignment.length()];
    for (String[] row : rows) {
      for (int i = 0; i < widths.length; i++) {
        if (i > 0 || row[i].length() <= WIDEST_LABEL) {
          widths[i] = Math.max(widths[i], row[i].length());
        }
      }
    }
    for (String[] cells : rows) {
      String[] row = cells.clone();
      if (row[0].length() > WIDEST_LABEL) {
        line("  " + row[0]);
        row[0] = "";
      }
      for (int i = 0; i < widths.length; i++) {
        String padding = spaces(widths[i] - row[i].length());
        out.append(i == 0 ? "  " : "   ");
        out.append(alignment.charAt(i) == 'l' ? row[i] + padding : padding + row[i]);
      }
      while (out.length() > 0 && out.charAt(out.length() - 1) == ' ') {
        out.setLength(out.length() - 1);
      }
      out.append('\n');
    }
  }

  static String spaces(int count) {
    return new String(new char[count]).replace('\0', ' ');
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
