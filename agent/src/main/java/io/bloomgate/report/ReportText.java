package io.bloomgate.report;

/** The report for a terminal. Each guard's part ends in its verdicts. */
final class ReportText {
  private static final int LABEL_WIDTH = 18;

  private ReportText() {}

  static String of(Report report) {
    Text text = new Text();
    report.sources.forEach(text::line);
    report.notes.forEach(note -> text.paragraph("Note: ", note));
    for (Section section : report.sections) {
      Comparison comparison = section.comparison;
      text.line("");
      text.line("Guard " + comparison.guard + " on " + comparison.column());
      if (comparison.hasBothSides()) {
        text.paragraph("", comparison.basis.description);
      }
      text.line("");
      text.table("lrrr", section.latencies());
      text.line("");
      section.facts().forEach((label, fact) -> text.paragraph(lead(label), fact));
      text.paragraph(lead("Added to writes"), report.describeWrites());
      text.line("");
      text.line("Verdict: " + section.verdict.headline + ".");
      section.verdict.reasons.forEach(reason -> text.paragraph("  - ", reason));
      text.line("Verdict on load: " + section.load.headline + ".");
      section.load.reasons.forEach(reason -> text.paragraph("  - ", reason));
      section.gates().forEach(text::line);
    }
    return text.toString();
  }

  private static String lead(String label) {
    return "  " + label + Text.spaces(LABEL_WIDTH - label.length());
  }
}
