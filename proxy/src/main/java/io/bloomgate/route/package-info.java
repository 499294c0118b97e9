/** Internal: what a statement means for the guards, and the replies that were learned for it. */
package io.bloomgate.route;
