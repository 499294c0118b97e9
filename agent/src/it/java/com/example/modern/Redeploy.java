package com.example.modern;

import com.example.legacy.Guards;
import java.io.File;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Deploys and undeploys a WAR twice in Tomcat, and says what is left of it. */
public final class Redeploy {
  private Redeploy() {}

  public static void main(String[] args) throws Exception {
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir("tomcat");
    tomcat.setAddDefaultWebXmlToWebapp(false);
    new File("tomcat/webapps").mkdirs();
    tomcat.getHost();
    tomcat.start();
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      loaders.add(deployOnce(tomcat, args[0]));
    }
    for (int i = 0; i < 50 && loaders.stream().anyMatch(loader -> loader.get() != null); i++) {
      System.gc();
      Thread.sleep(100);
    }
    System.out.println("leaked loaders: " + loaders.stream().filter(l -> l.get() != null).count());
    System.out.println("MBeans: " + Guards.names().size());
    System.out.println("threads: " + Guards.threads());
    tomcat.stop();
    tomcat.destroy();
  }

  private static WeakReference<ClassLoader> deployOnce(Tomcat tomcat, String war) {
    Context context = tomcat.addWebapp("/shop", war);
    WeakReference<ClassLoader> loader = new WeakReference<>(context.getLoader().getClassLoader());
    tomcat.getHost().removeChild(context);
    return loader;
  }
}
