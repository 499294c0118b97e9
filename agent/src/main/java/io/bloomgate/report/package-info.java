/**
 * Internal. Reads recordings and draws conclusions from them: {@link io.bloomgate.report.Advice}
 * before there is a guard, {@link io.bloomgate.report.Report} once there is one.
 */
package io.bloomgate.report;
