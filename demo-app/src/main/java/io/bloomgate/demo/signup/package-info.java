/** An ordinary signup service. It knows nothing of Bloomgate, or of the demo that runs it. */
package io.bloomgate.demo.signup;
