/** Time travel: rewrites the tables and views whose past a statement reads. */
@NullMarked
package dev.hindsight.internal.plan.read;

import org.jspecify.annotations.NullMarked;
