package io.bloomgate.guard;

import java.util.Arrays;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.NotCompliantMBeanException;
import javax.management.ReflectionException;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** JMX takes {@code setMode} for an attribute's setter. This offers it as an operation as well. */
public final class GuardStandardMBean extends StandardMBean {
  public GuardStandardMBean(GuardMBean bean) throws NotCompliantMBeanException {
    super(bean, GuardMBean.class);
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanInfo info = super.getMBeanInfo();
    MBeanParameterInfo[] signature = {
      new MBeanParameterInfo("mode", String.class.getName(), "on, shadow, compare or off")
    };
    MBeanOperationInfo setMode =
        new MBeanOperationInfo(
            "setMode", "Switches the mode", signature, "void", MBeanOperationInfo.ACTION);
    return new MBeanInfo(
        info.getClassName(),
        "A Bloomgate guard",
        info.getAttributes(),
        null,
        Stream.concat(Arrays.stream(info.getOperations()), Stream.of(setMode))
            .toArray(MBeanOperationInfo[]::new),
        null);
  }

  @Override
  public @Nullable Object invoke(String operation, Object[] arguments, String[] signature)
      throws MBeanException, ReflectionException {
    if (!operation.equals("setMode") || arguments == null || arguments.length != 1) {
      return super.invoke(operation, arguments, signature);
    }
    try {
      setAttribute(new Attribute("Mode", arguments[0]));
      return null;
    } catch (JMException e) {
      throw new MBeanException(e);
    }
  }
}
