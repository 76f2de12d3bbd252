package dev.hindsight.regression;

/** The kinds of difference. Only the last one fails the command. */
enum Kind {
  WARNING("Only Hindsight's own warnings"),
  OID("Oids"),
  UNSTABLE("Values that differ between two direct runs too"),
  LISTING("Catalog listings that also show Hindsight's objects"),
  REFUSAL("Documented refusals, after whose remedy the answer is PostgreSQL's"),
  SIDE_EFFECT("Documented side effects of Hindsight's own SQL"),
  CHANGED("CHANGED ANSWERS");

  private final String title;

  Kind(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }
}
