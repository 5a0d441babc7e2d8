package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.operator.Project;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.operator.Spool;
import dev.dovetail.exec.operator.TableScan;
import dev.dovetail.exec.sort.Sort;
import dev.dovetail.exec.window.WindowSource;
import dev.dovetail.planner.physical.PhysicalExchange;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which operators of a plan run on the driver, and which on the executors. */
final class Sites {
  /** Where an operator's rows are made. Of its inputs' sites, it takes the last in this order. */
  private enum Site {
    /** On the driver, where the plan counts on having them all together. */
    GATHERED,
    /**
     * On the driver, since only it can read their table. The plan needs no distribution of them.
     */
    DRIVER,
    EXECUTORS
  }

  /**
   * What an operator, with all below it, depends on.
   *
   * @param filters the ids of the runtime filters that its leaves would use
   * @param host whether it calls an adapter or other code that belongs on the statement's thread
   */
  private record Needs(Set<Integer> filters, boolean host) {}

  private final ClusterQuery query;
  private final IdentityHashMap<Operator, Site> sites = new IdentityHashMap<>();
  private final IdentityHashMap<Operator, Needs> needs = new IdentityHashMap<>();

  Sites(ClusterQuery query) {
    this.query = query;
  }

  static boolean isBroadcast(Join join) {
    return join.build() instanceof Exchange build
        && build.kind() == PhysicalExchange.Kind.BROADCAST;
  }

  boolean onExecutors(Operator operator) {
    return of(operator) == Site.EXECUTORS;
  }

  /** Whether an operator is an exchange that brings the executors' rows to the driver. */
  boolean isGather(Operator operator) {
    return operator instanceof Exchange exchange
        && !onExecutors(exchange)
        && onExecutors(query.sender(exchange));
  }

  /**
   * The executors' form of an operator that sorts all of their rows on the driver, or else null.
   */
  @Nullable RangeSort rangeSort(Operator operator) {
    if (!(operator instanceof Sort sort)
        || sort.range().offset() != null
        || sort.range().fetch() != null) {
      return null;
    }
    Operator below = sort.input();
    while (below instanceof Project project) {
      below = project.input();
    }
    return isGather(below)
        ? new RangeSort(sort, requireNonNull(withoutGather(sort.input())), below.node())
        : null;
  }

  /**
   * The same rows, left on the executors in the order of their tasks; or null if they cannot be.
   */
  @Nullable Operator withoutGather(Operator operator) {
    if (onExecutors(operator)) {
      return operator;
    } else if (isGather(operator)) {
      return Step.counting((Exchange) operator, query.sender((Exchange) operator));
    } else if (operator instanceof Project project) {
      Operator input = withoutGather(project.input());
      return input == null ? null : Operators.replaceInputs(project, gathered -> input);
    }
    return rangeSort(operator);
  }

  boolean usesAny(Operator operator, Set<Integer> filters) {
    return !Collections.disjoint(needs(operator).filters, filters);
  }

  /** Whether an operator loses nothing by starting on another thread, and before some filters. */
  boolean mayRunAhead(Operator operator, Set<Integer> pendingFilters) {
    return !needs(operator).host && !usesAny(operator, pendingFilters);
  }

  private synchronized Needs needs(Operator operator) {
    Needs known = needs.get(operator);
    if (known != null) {
      return known;
    }
    Set<Integer> filters = new HashSet<>();
    boolean host = false;
    if (operator instanceof Read read) {
      read.filters().forEach(use -> filters.add(use.id()));
      Source source = query.plan.sources().get(read.source());
      host = !(onExecutors(read) || source instanceof Spool || Sourced.canTravel(source));
    }
    for (Operator input :
        operator instanceof Exchange exchange
            ? List.of(query.sender(exchange))
            : Operators.inputs(operator)) {
      filters.addAll(needs(input).filters);
      host |= needs(input).host;
    }
    Needs found = new Needs(filters, host);
    needs.put(operator, found);
    return found;
  }

  private synchronized Site of(Operator operator) {
    Site site = sites.get(operator);
    if (site == null) {
      site = find(operator);
      sites.put(operator, site);
    }
    return site;
  }

  private Site find(Operator operator) {
    if (operator instanceof Exchange exchange) {
      return exchange.kind() == PhysicalExchange.Kind.HASH ? Site.EXECUTORS : Site.GATHERED;
    } else if (operator instanceof RangeSort) {
      return Site.EXECUTORS;
    } else if (operator instanceof Join join) {
      boolean spread =
          join.partitioned() || (isBroadcast(join) && of(join.probe()) != Site.GATHERED);
      return spread ? Site.EXECUTORS : Site.GATHERED;
    } else if (operator instanceof Read read) {
      Source source = query.plan.sources().get(read.source());
      if (source instanceof Spool) {
        return onExecutors(read.inputs().get(0)) ? Site.EXECUTORS : Site.DRIVER;
      } else if (source instanceof TableScan) {
        return query.shares.of(read, query.partitions).isEmpty() ? Site.DRIVER : Site.EXECUTORS;
      } else if (!Sourced.canTravel(source)) {
        if (source instanceof WindowSource && onExecutors(read.inputs().get(0))) {
          query.profile(read.node()).note("stays on the driver: only Calcite can run its function");
        }
        return Site.GATHERED;
      }
    }
    return Operators.inputs(operator).stream()
        .map(this::of)
        .max(Comparator.naturalOrder())
        .orElse(Site.GATHERED);
  }
}
