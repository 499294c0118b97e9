package io.bloomgate.guard;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.Metric;
import com.codahale.metrics.MetricRegistry;
import io.bloomgate.config.Mode;
import io.bloomgate.metrics.LatencyBuckets;
import io.bloomgate.metrics.Metrics;
import io.bloomgate.runtime.Log;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Shows a guard to operators, through JMX and Dropwizard Metrics. */
public final class GuardBean implements GuardMBean {
  private static final List<GuardBean> ALL = new CopyOnWriteArrayList<>();

  private final StateTimes times = new StateTimes();
  private final Counts counts = new Counts();
  private volatile Guard guard;
  private final List<String> metrics = new ArrayList<>();
  private @Nullable ObjectName name;
  private String database;

  private GuardBean(Guard guard) {
    this.guard = guard;
    database = guard.database;
    guard.counts = counts;
  }

  /** The registered beans of this copy of Bloomgate. */
  public static List<GuardBean> all() {
    return Collections.unmodifiableList(ALL);
  }

  public String guardName() {
    return guard.settings.name();
  }

  /** As in the MBean's name. */
  public String database() {
    return database;
  }

  public LatencyBuckets passLatencies() {
    return counts.passLatencies;
  }

  public void stateChanged(Status status) {
    times.enter(status.state);
  }

  /** Shows another server's guard from now on. */
  public void follow(Guard heir) {
    heir.counts = counts;
    heir.inheritMode(guard);
    guard = heir;
  }

  public static GuardBean register(Guard guard) {
    GuardBean bean = new GuardBean(guard);
    try {
      // Another copy of Bloomgate in this JVM may have the name already.
      for (int copy = 2; !bean.registerMBean(); copy++) {
        bean.database = guard.database + " #" + copy;
      }
    } catch (JMException | RuntimeException | LinkageError e) {
      Log.error("the MBean of guard " + guard.settings.name() + " could not be registered", e);
    }
    bean.addMetrics(MetricRegistry.name("bloomgate", guard.settings.name(), bean.database));
    ALL.add(bean);
    return bean;
  }

  private boolean registerMBean() throws JMException {
    String guardName = guard.settings.name();
    ObjectName wanted =
        new ObjectName(
            "io.bloomgate:type=Guard,name="
                + (guardName.matches("[^,=:\"*?\n]+") ? guardName : ObjectName.quote(guardName))
                + ",database="
                + ObjectName.quote(database));
    try {
      server().registerMBean(new GuardStandardMBean(this), wanted);
      name = wanted;
      return true;
    } catch (InstanceAlreadyExistsException e) {
      return false;
    }
  }

  private static MBeanServer server() {
    return ManagementFactory.getPlatformMBeanServer();
  }

  private void addMetrics(String prefix) {

    add(prefix, "answered", counts.answered);
    add(prefix, "passed", counts.passed);
    add(prefix, "false-positives", counts.falsePositives);
    add(prefix, "audits", counts.audits);
    add(prefix, "mismatches", counts.mismatches);
    add(prefix, "rebuilds", counts.rebuilds);
    add(prefix, "state", gauge(this::getState));
    add(prefix, "keys", gauge(this::getKeys));
    add(prefix, "size-in-bytes", gauge(this::getSizeInBytes));
    add(prefix, "estimated-false-positive-rate", gauge(this::getEstimatedFalsePositiveRate));
    add(prefix, "lag-millis", gauge(this::getLagMillis));
    add(prefix, "build-progress", gauge(this::getBuildProgress));
  }

  private static <T> Gauge<T> gauge(Supplier<T> value) {
    return value::get;
  }

  private void add(String prefix, String suffix, Metric metric) {
    String metricName = MetricRegistry.name(prefix, suffix);
    Metrics.registry().remove(metricName);
    Metrics.registry().register(metricName, metric);
    metrics.add(metricName);
  }

  public void unregister() {
    ALL.remove(this);
    metrics.forEach(Metrics.registry()::remove);
    try {
      if (name != null && server().isRegistered(name)) {
        server().unregisterMBean(name);
      }
    } catch (JMException e) {
      Log.error("an MBean could not be unregistered", e);
    }
  }

  @Override
  public String getState() {
    return guard.status().state.name();
  }

  @Override
  public String getReason() {
    return guard.status().reason;
  }

  @Override
  public long getAnswered() {
    return counts.answered.getCount();
  }

  @Override
  public long getPassed() {
    return counts.passed.getCount();
  }

  @Override
  public Map<String, Long> getPassedByCause() {
    Map<String, Long> passed = new LinkedHashMap<>();
    for (PassCause cause : PassCause.values()) {
      passed.put(cause.label, counts.passedFor(cause));
    }
    return passed;
  }

  @Override
  public long getNotUnderstood() {
    return counts.allNotUnderstood.sum();
  }

  @Override
  public Map<String, Double> getSecondsByState() {
    return times.seconds();
  }

  @Override
  public List<Map<String, Object>> getPassedStatements() {
    return counts.passedStatements.top();
  }

  @Override
  public List<Map<String, Object>> getNotUnderstoodStatements() {
    return counts.notUnderstood.top();
  }

  @Override
  public List<Map<String, Object>> getRescanStatements() {
    return counts.rescanCauses.top();
  }

  @Override
  public long getFalsePositives() {
    return counts.falsePositives.getCount();
  }

  @Override
  public long getAudits() {
    return counts.audits.getCount();
  }

  @Override
  public long getMismatches() {
    return counts.mismatches.getCount();
  }

  @Override
  public long getRebuilds() {
    return counts.rebuilds.getCount();
  }

  @Override
  public long getKeys() {
    Generation current = guard.current();
    return current == null ? 0 : current.keys.keys();
  }

  @Override
  public long getSizeInBytes() {
    Generation current = guard.current();
    return current == null ? 0 : current.keys.sizeInBytes();
  }

  @Override
  public double getEstimatedFalsePositiveRate() {
    Generation current = guard.current();
    return current == null ? 0 : current.keys.estimatedFalsePositiveRate();
  }

  @Override
  public double getBuildProgress() {
    return guard.owner.buildProgress(guard);
  }

  @Override
  public double getLagMillis() {
    return guard.trust().lagMillis();
  }

  @Override
  public void rebuild() {
    guard.owner.rebuild(guard);
  }

  @Override
  public String getMode() {
    return guard.mode().name().toLowerCase(Locale.ROOT);
  }

  @Override
  public void setMode(String mode) {
    Mode chosen = Mode.parse(mode);
    guard.owner.switchMode(() -> guard.setMode(chosen));
  }
}
