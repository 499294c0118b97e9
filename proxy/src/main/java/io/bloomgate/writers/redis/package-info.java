/**
 * Internal: {@code writers = redis}, where the processes that write a column share one filter.
 *
 * <p>The wrong answer to prevent is "absent" for a key that any of them has committed. Redis cannot
 * be relied on to tell: it loses keys, goes back in time, and may be reachable for one process and
 * not for another. So Redis holds only the bits. Who writes to which filter is agreed through the
 * database, as signals on its {@link io.bloomgate.writers.roster.Roster}: a process that can commit
 * can also be seen there.
 *
 * <p>The invariant: <b>a process answers from a filter only while it has seen, at every poll since
 * before the filter's scan began, that every member keeps the filter.</b> To keep a filter is to
 * promise that each key which the member commits from then on is in it. A row is therefore either
 * older than the scan, or was added by its writer. Overlapping watches of several processes count
 * as one.
 *
 * <ol>
 *   <li>A builder creates an empty filter under a random name, lists it in the {@code Directory},
 *       and shows {@code BUILDER} and {@code OPEN}. A filter that nobody on the roster shows is
 *       ignored, since it may be that of another database with the same name.
 *   <li>Each member sends its writes to the filter, then adds the keys of its open transactions,
 *       which may commit after the scan, and then shows {@code KEPT}. It does so in every mode. One
 *       that cannot, or has other settings, shows nothing, and so stops all the others.
 *   <li>A member begins to watch at a poll that shows {@code KEPT} on everyone, and no sooner than
 *       a lease after a peer left, since that peer may write for so long. The watch lasts one lease
 *       from the start of each such poll, and a gap ends it: a peer may have come, written and
 *       gone.
 *   <li>If a later poll still shows {@code OPEN}, the watch is older than the scan. The member
 *       reads the catalog again, because a peer may have added a trigger, and shows {@code READY}.
 *   <li>When all are ready, the builder lowers {@code OPEN}, scans, and shows {@code BUILT}. Anyone
 *       destroys a filter whose builder has gone, or for which nobody is ready any more.
 *   <li>Every trip to Redis also reads the filter's mark and the server's lineage, so a filter that
 *       was lost, re-created or rolled back neither answers nor counts as written.
 *   <li>Before a write that it cannot add, opaque ones included, a member destroys the filter,
 *       which every reader notices by rule 6. If that cannot be confirmed either, it lowers {@code
 *       KEPT} and holds its writes for one lease, by when every watch has seen that or has ended.
 *   <li>A newcomer shows {@code ARRIVING}, which excuses it because it holds its writes, and keeps
 *       the filters in use so that the others need not stop. It has not watched them, so it answers
 *       only once a member has vouched for the time before its own watch (see {@code Vouching}), or
 *       else from the next one. Any other member that comes too late for a filter destroys it: it
 *       may have written while it was off the roster.
 * </ol>
 *
 * <p>The gaps that {@code Lease} leaves open remain.
 */
package io.bloomgate.writers.redis;
