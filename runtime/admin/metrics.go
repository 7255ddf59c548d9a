package admin

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// series is a metric that every component has.
type series struct {
	name, help string
	read       func(telemetry.ComponentStatus) float64
}

func oneIf(isSet bool) float64 {
	if isSet {
		return 1
	}
	return 0
}

var everyComponent = []series{
	{"received_events_total", "Events that entered the component.", func(c telemetry.ComponentStatus) float64 { return float64(c.Received) }},
	{"created_events_total", "Events that it added: copies, elements and summaries.", func(c telemetry.ComponentStatus) float64 { return float64(c.Created) }},
	{"sent_events_total", "Events that it passed on or delivered.", func(c telemetry.ComponentStatus) float64 { return float64(c.Sent) }},
	{"sent_bytes_total", "The size of those events as JSON.", func(c telemetry.ComponentStatus) float64 { return float64(c.SentBytes) }},
	{"filtered_events_total", "Events that it left out on purpose.", func(c telemetry.ComponentStatus) float64 { return float64(c.Filtered) }},
	{"summarized_events_total", "Events that it folded into summaries.", func(c telemetry.ComponentStatus) float64 { return float64(c.Summarized) }},
	{"dropped_events_total", "Events that a dropping buffer lost.", func(c telemetry.ComponentStatus) float64 { return float64(c.Dropped) }},
	{"dead_letters_total", "Events that it made dead letters.", func(c telemetry.ComponentStatus) float64 { return float64(c.DeadLetters) }},
	{"retries_total", "Calls that it had to repeat.", func(c telemetry.ComponentStatus) float64 { return float64(c.Retries) }},
	{"blocked_seconds_total", "How long senders have waited for it.", func(c telemetry.ComponentStatus) float64 { return c.Waited.Seconds() }},
	{"queued_batches", "Batches that wait for it.", func(c telemetry.ComponentStatus) float64 { return float64(c.Queued) }},
	{"oldest_unacknowledged_seconds", "The age of a source's oldest undelivered event.", func(c telemetry.ComponentStatus) float64 { return c.Unacknowledged.Seconds() }},
	{"stalled", "Whether it is a sink that takes nothing.", func(c telemetry.ComponentStatus) float64 { return oneIf(c.Stalled) }},
	{"warnings", "How many warnings it has now.", func(c telemetry.ComponentStatus) float64 { return float64(len(c.Warnings)) }},
	{"failing", "Whether it is retrying after an error.", func(c telemetry.ComponentStatus) float64 { return oneIf(c.Error != "") }},
}

// Describe implements prometheus.Collector. It declares no metrics in advance, since drivers add counters as they run.
func (*server) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (s *server) Collect(metrics chan<- prometheus.Metric) {
	out := samples(metrics)
	status := s.graph.Status()
	out.add("build_info", "The spec's name, and the hash of its program.", 1, prometheus.Labels{"name": s.Name, "hash": s.Version})
	out.add("memory_bytes", "What counts against limits.memory.", float64(status.MemoryBytes), nil)
	for _, c := range status.Components {
		labels := prometheus.Labels{"component": c.Name}
		for _, each := range everyComponent {
			out.add(each.name, each.help, each.read(c), labels)
		}
		for name, figure := range c.Gauges {
			out.add(name, "The present "+strings.ReplaceAll(name, "_", " ")+".", float64(figure), labels)
		}
		out.addRules(c)
		out.addSourceTypes(c)
		out.addCounters(c)
	}
}

// samples takes the metrics of one scrape.
type samples chan<- prometheus.Metric

// add sends a counter if the name ends in _total, and otherwise a gauge.
func (s samples) add(name, help string, value float64, labels prometheus.Labels) {
	kind := prometheus.GaugeValue
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("pipec_"+name, help, nil, labels), kind, value)
}

func (s samples) addRules(c telemetry.ComponentStatus) {
	for _, rule := range c.Rules {
		s.add("rule_matches_total", "Records that a routing rule took.", float64(rule.Matches),
			prometheus.Labels{"component": c.Name, "rule": rule.Rule, "source_type": rule.SourceType})
		if rule.Discards {
			s.add("rule_discarded_files_total", "Files and objects that a routing rule discarded unread.", float64(rule.Files),
				prometheus.Labels{"component": c.Name, "rule": rule.Rule})
		}
	}
}

func (s samples) addSourceTypes(c telemetry.ComponentStatus) {
	for _, each := range c.SourceTypes {
		labels := prometheus.Labels{"component": c.Name, "source_type": each.SourceType}
		if each.ReceivedBytes > 0 {
			s.add("source_type_received_bytes_total", "The size of the records that a source read.", float64(each.ReceivedBytes), labels)
		}
		if each.SentBytes > 0 {
			s.add("source_type_sent_bytes_total", "The size as JSON of the events that a sink delivered.", float64(each.SentBytes), labels)
		}
	}
}

// addCounters adds the counters that only some components have. The part of a name after an @ becomes labels.
func (s samples) addCounters(c telemetry.ComponentStatus) {
	for fullName, count := range c.Counters {
		name, at, _ := strings.Cut(fullName, "@")
		if name == telemetry.SigmaMatches {
			level, rule, _ := strings.Cut(at, ":")
			s.add(name+"_total", "Events that a Sigma rule matched.", float64(count), prometheus.Labels{"component": c.Name, "rule": rule, "level": level})
		} else {
			s.add(name+"_total", "Counts "+strings.ReplaceAll(name, "_", " ")+".", float64(count), prometheus.Labels{"component": c.Name, "at": at})
		}
	}
}

func (s *server) metrics(w http.ResponseWriter, _ *http.Request) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(s, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewGoCollector())
	families, err := registry.Gather()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	for _, family := range families {
		_, _ = expfmt.MetricFamilyToText(w, family) // only the client can fail
	}
}
