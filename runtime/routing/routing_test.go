package routing_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestLabelsNameTheirRouteOrABoundedTag(t *testing.T) {
	component := telemetry.NewComponent("sources.in", slog.New(slog.DiscardHandler))
	router := routing.NewRouter(routing.Rules{
		Routes: []routing.Route{{SourceType: "ruled"}, {KeepsLabel: true}},
		Labels: []routing.Route{{SourceType: "flows"}},
	}, component)
	if ruled, labelled := router.Resolve(0, "flows"), router.Resolve(router.Fallback, "flows"); ruled != 0 || router.Routes[labelled].SourceType != "flows" {
		t.Errorf("the routes are %d and %d", ruled, labelled)
	}
	for i := range 256 {
		router.TagForLabel(fmt.Sprint(i))
	}
	if router.TagForLabel("7") != routing.TagOf("7") || router.TagForLabel("one more") != routing.TagOf("unknown") {
		t.Error("a known label is lost, or a new one is let in")
	}
	router.Count(router.ForLabel("flows"), 3)
	if rules := component.Status().Rules; len(rules) != 2 || rules[1].Rule != "default" || rules[1].Matches != 3 {
		t.Errorf("the rules are %+v", rules)
	}
}
