package check

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// checkState reports a step whose state would be split among workers or replicas.
func (t *typer) checkState(step model.Step, keys []model.Node, s stream) {
	if t.pipeline.Broken {
		return
	}
	if s.workers != nil && !s.workers.keepsTogether(keys) {
		mistake := t.errorf(diag.SplitState, step.Position(), "this %s runs on several workers, and its keys do not decide which, so each would see only some of a key's events", model.Operator(step))
		mistake.Help = workersHelp(step, *s.workers)
		mistake.Notes = []diag.Note{{Pos: s.workers.pos, Message: "the events are shared out here"}}
		return
	}
	deployments := t.deployments[t.pipeline]
	if len(deployments) == 0 || len(deployments) == 1 && deployments[0].Replicas <= 1 {
		return
	}
	note := diag.Note{Pos: deployments[0].Pos, Message: "this deployment runs it"}
	if _, ok := step.(*model.Summarize); ok {
		mistake := t.errorf(diag.SplitState, step.Position(), "summarize cannot run on several replicas, since partitions move between them")
		mistake.Help = "move the pipeline into a deployment with replicas: 1"
		mistake.Notes = []diag.Note{note}
		return
	}
	for _, split := range s.partitionings {
		if split.pos != s.partitionings[0].pos || !split.keepsTogether(keys) {
			mistake := t.errorf(diag.SplitState, step.Position(), "this deduplicate runs on several replicas, and its keys do not decide which")
			mistake.Help = "read one Kafka-backed topic whose key is " + firstKey(step) + ", or use replicas: 1"
			mistake.Notes = []diag.Note{note, {Pos: split.pos, Message: "the events are shared out here"}}
			return
		}
	}
}

func workersHelp(step model.Step, workers partitioning) string {
	switch key := firstKey(step); {
	case workers.readers || key == "":
		return "move the step behind the parallel; route_by cannot help here"
	case workers.key != nil && key == fmt.Sprintf("%q", workers.key.Source.Value):
		return "a step in between can change " + key + ", as merge, unroll, drop and redact can: move that step before the parallel"
	case workers.key != nil:
		return fmt.Sprintf("route_by is %q; make it one of the keys, such as route_by: %s, and do not change that key in between", workers.key.Source.Value, key)
	default:
		return "add route_by: " + key + " to the parallel"
	}
}

func firstKey(step model.Step) string {
	switch step := step.(type) {
	case *model.Deduplicate:
		return fmt.Sprintf("%q", step.Keys[0].Source.Value)
	case *model.Summarize:
		if len(step.By) > 0 {
			return fmt.Sprintf("%q", step.By[0].Source.Value)
		}
	}
	return ""
}

func (c *checker) addToDeployment(pipeline *model.Pipeline, deployment *model.Deployment) {
	if !slices.Contains(c.deployments[pipeline], deployment) {
		c.deployments[pipeline] = append(c.deployments[pipeline], deployment)
	}
}

// checkDeployments reports what would be lost when each deployment runs by itself.
func (c *checker) checkDeployments() {
	if c.spec.Deployments == nil || len(c.pipelines.misspelt) > 0 || slices.ContainsFunc(c.spec.Deployments, func(d *model.Deployment) bool { return d.Broken }) {
		return
	}
	for _, pipeline := range c.spec.Pipelines {
		if c.deployments[pipeline] == nil {
			c.unused(pipeline.Pos, "no deployment runs the pipeline %q", pipeline.Name).Help = "add it to the pipelines of one"
		}
	}
	for _, topic := range c.spec.Topics {
		if topic.Kafka == nil && !topic.Broken {
			c.checkTopicIsLocal(topic)
		}
	}
}

func (c *checker) checkTopicIsLocal(topic *model.Topic) {
	seen := map[*model.Deployment]bool{}
	for _, publisher := range c.publishers[topic] {
		for _, deployment := range c.deployments[publisher] {
			if seen[deployment] {
				continue
			}
			seen[deployment] = true
			for _, subscriber := range c.subscribers[topic] {
				if slices.Contains(c.deployments[subscriber.pipeline], deployment) {
					continue
				}
				mistake := c.errorf(diag.SplitTopic, topic.Pos, "the topic %q is in memory, but the deployment %q runs its publisher %q and not its subscriber %q",
					topic.Name, deployment.Name, publisher.Name, subscriber.pipeline.Name)
				mistake.Help = `carry it through Kafka with kafka: {brokers: […], topic: "…"}, or put both in one deployment`
				mistake.Notes = []diag.Note{{Pos: deployment.Pos, Message: "the deployment is here"}}
				return
			}
		}
	}
}
