package dev.dovetail.exec;

import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.List;
import java.util.Map;

/**
 * A plan that is ready to run.
 *
 * @param root the fragment that gives the result
 * @param fragments the fragments that send to exchanges
 * @param profiles an empty profile for each node number
 */
public record CompiledPlan(
    Operator root,
    List<Operator> fragments,
    List<Source> sources,
    List<NodeProfile> profiles,
    Map<PhysicalNode, Integer> numbers) {}
