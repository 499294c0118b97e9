/** Internal. The commands of {@code java -jar bloomgate-agent.jar}, one class each. */
package io.bloomgate.cli;
