package dev.hindsight.internal.splice;

/** Text that takes the place of the characters {@code [start, end)} of a statement. */
record Edit(int start, int end, String text) {}
