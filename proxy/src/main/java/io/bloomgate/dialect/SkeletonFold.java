package io.bloomgate.dialect;

/** Text under one of MySQL's loose collations, or in a character set narrower than Unicode. */
final class SkeletonFold extends TextFold {
  private final Skeleton skeleton;

  SkeletonFold(Skeleton skeleton, long maxCharacters, long maxBytes) {
    super(maxCharacters, maxBytes);
    this.skeleton = skeleton;
  }

  /** LOWER and UPPER change some weights. */
  @Override
  boolean answersAscii(boolean caseFolded) {
    return !caseFolded;
  }

  /** Text outside the character set is an error. */
  @Override
  boolean answersAnyText(boolean caseFolded) {
    return false;
  }

  @Override
  String fold(String text) {
    return skeleton.of(text);
  }
}
