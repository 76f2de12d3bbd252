/** Key capture: rewrites writes so that they store the keys of the rows that they touch. */
@NullMarked
package dev.hindsight.internal.plan.capture;

import org.jspecify.annotations.NullMarked;
