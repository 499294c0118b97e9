package io.bloomgate.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Scanner;

/** The report as one HTML page. Whatever came from a recording goes through {@link #escape}. */
final class ReportPage {
  private final StringBuilder html = new StringBuilder();

  private ReportPage() {}

  static String of(Report report) {
    ReportPage page = new ReportPage();
    page.raw("<header>");
    page.element("h1", "Bloomgate before/after report");
    report.sources.forEach(source -> page.element("p", source));
    report.notes.forEach(note -> page.element("p class='note'", note));
    report.warnings().forEach(warning -> page.element("p class='warning'", warning));
    page.raw("</header>");
    report.sections.forEach(section -> page.section(section, report.describeWrites()));
    try (Scanner frame =
        new Scanner(
            requireNonNull(ReportPage.class.getResourceAsStream("page.html")), UTF_8.name())) {
      return frame.useDelimiter("\\A").next().replace("<!-- report -->", page.html);
    }
  }

  private void section(Section section, String writes) {
    Comparison c = section.comparison;
    raw("<section><h2>Guard " + escape(c.guard) + " <code>" + escape(c.column()) + "</code></h2>");
    if (c.hasBothSides()) {
      element("p class='basis'", c.basis.description);
    }
    raw("<div class='pair'>");
    verdict(section.verdict.kind, section.verdict.headline, section.verdict.reasons, "latency");
    verdict(section.load.kind, section.load.headline, section.load.reasons, "load");
    raw("</div>");
    section.gates().forEach(gate -> raw("<p class='card gate'>" + figures(gate) + "</p>"));
    raw("<div class='tiles'>");
    tile(section.row("p95", latencies -> latencies.percentile(95)));
    tile(section.row("Mean", Distribution::mean));
    tile("Queries saved", Units.percent(c.share(c.saved)), "of " + Units.count(c.lookups()));
    raw("</div>");
    if (c.before.latencies.count() + c.lookups() > 0) {
      charts(section);
    }
    raw("<div class='pair'><div class='card'><h3>Latency of a lookup</h3>");
    table(section.latencies());
    raw("</div><div class='card'><h3>The guard at work</h3><dl>");
    Map<String, String> facts = section.facts();
    facts.put("Added to writes", writes);
    facts.forEach((label, fact) -> raw("<dt>" + label + "</dt><dd>" + figures(fact) + "</dd>"));
    raw("</dl></div></div>");
    if (!section.statements().isEmpty()) {
      raw("<div class='card'><h3>Statements</h3>");
      section.statements().forEach(sql -> element("pre", sql));
      raw("</div>");
    }
    raw("</section>");
  }

  private void tile(String[] row) {
    tile(row[0], row[2], row[1].equals("-") ? "" : "from " + row[1]);
  }

  private void tile(String name, String value, String note) {
    raw("<div class='card'><h3>" + name + "</h3><b>" + figures(value) + "</b>");
    raw("<span>" + figures(note) + "</span></div>");
  }

  private void verdict(Enum<?> kind, String headline, List<String> reasons, String subject) {
    raw("<div class='card verdict " + ReportJson.word(kind) + "'>");
    element("p class='basis'", "Verdict on " + subject);
    element("h3", headline);
    reasons.forEach(reason -> raw("<p>" + figures(reason) + "</p>"));
    raw("</div>");
  }

  private void charts(Section section) {
    Comparison c = section.comparison;
    String sides = key("before", "before") + key("after", section.afterLabel());
    raw("<div class='pair'>");
    figure("Latency by percentile", sides, Charts.byPercentile(c));
    figure(
        "p95 over time",
        sides + key("mean", "mean") + (c.unarmedNanos() > 0 ? key("unarmed", "not armed") : ""),
        Charts.timeline(c));
    raw("</div>");
  }

  private void figure(String title, String legend, String svg) {
    raw("<figure class='card'><figcaption><h3>" + title + "</h3>" + legend + "</figcaption>");
    raw("<div class='plot'>" + svg + "</div></figure>");
  }

  private static String key(String style, String label) {
    return "<span><i class='" + style + "'></i>" + label + "</span>";
  }

  private void table(List<String[]> rows) {
    raw("<table><tr><td></td>");
    String[] heading = rows.get(0);
    for (int i = 1; i < heading.length; i++) {
      element("th scope='col'", heading[i]);
    }
    raw("</tr>");
    for (String[] row : rows.subList(1, rows.size())) {
      raw("<tr class='" + row[0] + "'><th scope='row'>" + row[0] + "</th>");
      for (int i = 1; i < row.length; i++) {
        raw("<td>" + figures(row[i]) + "</td>");
      }
      raw("</tr>");
    }
    raw("</table>");
  }

  private void element(String tagAndAttributes, String text) {
    String tag = tagAndAttributes.split(" ", 2)[0];
    raw("<" + tagAndAttributes + ">" + escape(text) + "</" + tag + ">");
  }

  private void raw(String markup) {
    html.append(markup).append('\n');
  }

  /**
   * Escapes the text, and typesets its figures: real micro and minus signs, and no line break
   * before a unit.
   */
  static String figures(String text) {
    return escape(text)
        .replaceAll("(?<=\\d) us\\b", "&nbsp;&micro;s")
        .replaceAll("(?<=\\d) (?=(ns|ms|s|min|h)\\b)", "&nbsp;")
        .replaceAll("(?<!\\S)-(?=\\d)", "&minus;");
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }
}
