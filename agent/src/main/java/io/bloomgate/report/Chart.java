package io.bloomgate.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * An SVG line chart of latency on a logarithmic scale, with x from 0 to 1. Only the lines stretch
 * with the page: labels are placed by percentages and keep their size, so a phone can read them.
 */
final class Chart {
  private final StringBuilder marks = new StringBuilder();
  private final List<Line> lines = new ArrayList<>();
  private double lowest = Double.MAX_VALUE;
  private double highest = 1;

  /** Starts a line that is drawn in the given CSS classes. */
  Line line(String style) {
    Line line = new Line(style);
    lines.add(line);
    return line;
  }

  void tick(double x, String label, String style) {
    marks.append(format("<line class='%s' x1='%.2f%%' x2='%2$.2f%%' y2='100%%'/>", style, 100 * x));
    marks.append(
        format("<text class='x %s' x='%.2f%%' y='100%%' dy='18'>%s</text>", style, 100 * x, label));
  }

  void band(double from, double to, double strength) {
    marks.append(
        format(
            "<rect x='%.2f%%' width='%.2f%%' height='100%%' opacity='%.2f'/>",
            100 * from, 100 * (to - from), strength));
  }

  String svg(String description) {
    // A little room keeps the lines off the frame.
    double top = Math.log10(highest) + 0.3;
    double bottom = Math.log10(Math.min(lowest, highest)) - 0.3;
    StringBuilder svg = new StringBuilder();
    svg.append("<svg class='chart' role='img' aria-label='").append(description).append("'>");
    for (int power = 0; power <= top; power++) {
      for (int step : top - bottom < 2.5 ? new int[] {1, 2, 5} : new int[] {1}) {
        double nanos = step * Math.pow(10, power);
        double y = height(nanos, bottom, top);
        if (y >= 0 && y <= 100) {
          svg.append(format("<line x2='100%%' y1='%.2f%%' y2='%1$.2f%%'/>", y));
          svg.append(
              format(
                  "<text class='y' x='-8' y='%.2f%%' dy='4'>%s</text>",
                  y, ReportPage.figures(Units.time(nanos))));
        }
      }
    }
    svg.append("<line x2='100%' y1='100%' y2='100%'/>");
    svg.append(marks).append("<svg viewBox='0 0 100 100' preserveAspectRatio='none'>");
    for (Line line : lines) {
      svg.append("<polyline class='").append(line.style).append("' points='");
      for (double[] point : line.points) {
        svg.append(format("%.2f,%.2f ", 100 * point[0], height(point[1], bottom, top)));
      }
      svg.append("'/>");
    }
    return svg.append("</svg></svg>\n").toString();
  }

  /** In percent from the top. */
  private static double height(double nanos, double bottom, double top) {
    return 100 * (top - Math.log10(nanos)) / (top - bottom);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
  private static String format(String format, Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }

  final class Line {
    private final String style;
    private final List<double[]> points = new ArrayList<>();

    private Line(String style) {
      this.style = style;
    }

    void add(double x, double nanos) {
      double y = Math.max(1, nanos);
      points.add(new double[] {x, y});
      lowest = Math.min(lowest, y);
      highest = Math.max(highest, y);
    }
  }
}
