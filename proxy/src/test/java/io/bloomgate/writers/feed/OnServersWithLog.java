package io.bloomgate.writers.feed;

import io.bloomgate.testing.Server;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once on each server that has a change log. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(
    value = Server.class,
    names = {"POSTGRESQL", "MARIADB", "MYSQL"})
@interface OnServersWithLog {}
