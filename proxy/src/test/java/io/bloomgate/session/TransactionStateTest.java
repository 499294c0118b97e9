package io.bloomgate.session;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.dialect.Trait;
import io.bloomgate.dialect.TransactionStatus;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.sql.Control;
import io.bloomgate.sql.Lexer;
import io.bloomgate.sql.Recogniser;
import io.bloomgate.sql.Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The transaction alone, with this test in the place of its connection. */
class TransactionStateTest implements Transaction.Owner, PendingWrites.Owner {
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private final List<PendingWrites> released = new ArrayList<>();
  private final List<PendingWrites> abandoned = new ArrayList<>();
  private TransactionStatus status = TransactionStatus.UNKNOWN;
  private boolean broken;
  private long clock = 10;
  private int namesForgotten;
  private final Transaction transaction = new Transaction(this, new WritesInFlight(), true, 0);

  @Test
  void underAutoCommitAWriteIsReleasedWhenItReturns() {
    PendingWrites writes = transaction.sending();
    assertThat(released).isEmpty();
    transaction.returned(false);
    assertThat(released).containsExactly(writes);
  }

  @Test
  void otherwiseItIsHeldUntilTheCommitHasReturned() {
    begin();
    PendingWrites writes = write();
    long mark = transaction.ending();
    assertThat(released).isEmpty();
    transaction.ended(mark, true);
    assertThat(released).containsExactly(writes);
  }

  @Test
  void aCommitThatAnotherThreadsWriteOverlappedReleasesNothing() {
    begin();
    PendingWrites writes = write();
    long mark = transaction.ending();
    write();
    transaction.ended(mark, true);
    assertThat(released).isEmpty();
    commit();
    assertThat(released).containsExactly(writes);
  }

  @Test
  void aBeginInSqlHoldsWritesUnderAutoCommit() {
    status = TransactionStatus.OPEN;
    run("BEGIN");
    write();
    assertThat(released).isEmpty();
    status = TransactionStatus.IDLE;
    run("COMMIT");
    assertThat(released).hasSize(1);
  }

  @Test
  void aCommitOnABrokenConnectionMayStillLand() {
    begin();
    PendingWrites writes = write();
    broken = true;
    transaction.endFailed(new SQLException());
    assertThat(released).isEmpty();
    assertThat(abandoned).containsExactly(writes);
  }

  @Test
  void aCloseRollsBackUnlessAWriteIsUnderWay() {
    begin();
    PendingWrites finished = write();
    transaction.closed();
    assertThat(released).containsExactly(finished);
    PendingWrites running = transaction.sending();
    transaction.closed();
    assertThat(abandoned).containsExactly(running);
  }

  @Test
  void anXaBranchKeepsItsWritesAfterTheConnectionHasLeft() {
    transaction.branchStarted();
    status = TransactionStatus.IDLE;
    PendingWrites writes = write();
    List<PendingWrites> held = new ArrayList<>();
    transaction.branchLeft(held::add);
    assertThat(held).containsExactly(writes);
    assertThat(released).isEmpty();
  }

  @Test
  void anErrorStopsAnswersOnlyWhereItAbortsTheTransaction() {
    begin();
    transaction.failed(new SQLException(), false);
    assertThat(answers()).isTrue();
    traits.add(Trait.ERROR_ABORTS_TRANSACTION);
    transaction.failed(new SQLException(), false);
    assertThat(answers()).isFalse();
    transaction.rolledBackToSavepoint();
    assertThat(answers()).isTrue();
  }

  @Test
  void aSnapshotFromBeforeTheFilterIsNotAnswered() {
    begin();
    transaction.touch();
    assertThat(transaction.allowsAnswer(10, TRANSACTION_REPEATABLE_READ, false)).isTrue();
    assertThat(transaction.allowsAnswer(11, TRANSACTION_REPEATABLE_READ, false)).isFalse();
    assertThat(transaction.allowsAnswer(11, TRANSACTION_READ_COMMITTED, false)).isTrue();
    clock = 11;
    commit();
    transaction.touch();
    assertThat(transaction.allowsAnswer(11, TRANSACTION_REPEATABLE_READ, false)).isTrue();
  }

  @Test
  void lockedTablesOutlastACommit() {
    begin();
    run("LOCK TABLES t WRITE");
    commit();
    assertThat(answers()).isFalse();
    run("UNLOCK TABLES");
    assertThat(answers()).isTrue();
  }

  @Test
  void setTransactionIsKeptUntilATableIsRead() {
    traits.add(Trait.SET_TRANSACTION_WAITS_FOR_TABLE);
    run("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
    assertThat(answers()).isFalse();
    transaction.readReturned(true, true);
    assertThat(answers()).isTrue();
  }

  @Test
  void readOnlyCountsOnlyIfNothingCanHaveUndoneIt() {
    traits.add(Trait.READ_ONLY_IS_A_VARIABLE);
    transaction.readOnlySet(true);
    assertThat(transaction.isReadOnly()).isFalse();
    begin();
    assertThat(transaction.isReadOnly()).isTrue();
    run("SET SESSION transaction_read_only = 0");
    commit();
    transaction.readOnlySet(true);
    assertThat(transaction.isReadOnly()).isFalse();
    transaction.readOnlySet(false);
    transaction.readOnlySet(true);
    assertThat(transaction.isReadOnly()).isTrue();
  }

  @Test
  void namesThatWereSetInATransactionAreForgottenAtItsEnd() {
    begin();
    transaction.namesChanged();
    commit();
    commit();
    assertThat(namesForgotten).isOne();
  }

  private void begin() {
    transaction.autoCommitSet(transaction.ending(), false);
  }

  private void commit() {
    transaction.ended(transaction.ending(), true);
  }

  private PendingWrites write() {
    PendingWrites writes = transaction.sending();
    transaction.returned(false);
    return writes;
  }

  private void run(String sql) {
    Control control =
        Recogniser.plan(Lexer.read(sql, new Syntax(Syntax.Family.MYSQL, true, false)))
            .controls
            .get(0);
    transaction.sending();
    transaction.expectUnseenControl();
    transaction.returned(transaction.apply(control, true));
  }

  private boolean answers() {
    return transaction.allowsAnswer(0, TRANSACTION_READ_COMMITTED, false);
  }

  @Override
  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  @Override
  public TransactionStatus status(boolean afterFailure) {
    return status;
  }

  @Override
  public int isolation() {
    return TRANSACTION_READ_COMMITTED;
  }

  @Override
  public boolean enforcesReadOnly() {
    return true;
  }

  @Override
  public long clock() {
    return clock;
  }

  @Override
  public PendingWrites beginWrites() {
    return new PendingWrites(new CurrentSchema(() -> {}), this);
  }

  @Override
  public boolean lostBy(Throwable failure) {
    return broken;
  }

  @Override
  public void abandon(PendingWrites writes) {
    abandoned.add(writes);
  }

  @Override
  public void forgetNames() {
    namesForgotten++;
  }

  @Override
  public void writesEnded() {}

  @Override
  public void committed(boolean mayHaveAddedKeys) {}

  @Override
  public void admitWrite() {}

  @Override
  public Runnable suspendOtherDatabases() {
    return () -> {};
  }

  @Override
  public void ended(PendingWrites writes) {
    released.add(writes);
  }
}
