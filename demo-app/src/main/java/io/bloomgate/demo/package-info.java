/** Runs the signup service without and then with the agent, and compares the two runs. */
package io.bloomgate.demo;
