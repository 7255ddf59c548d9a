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

func flag(isSet bool) float64 { return map[bool]float64{true: 1}[isSet] }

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
	{"stalled", "Whether it is a sink that takes nothing.", func(c telemetry.ComponentStatus) float64 { return flag(c.Stalled) }},
	{"warnings", "How many warnings it has now.", func(c telemetry.ComponentStatus) float64 { return float64(len(c.Warnings)) }},
	{"failing", "Whether it is retrying after an error.", func(c telemetry.ComponentStatus) float64 { return flag(c.Error != "") }},
}

// Describe implements prometheus.Collector. It says nothing, since drivers add counters as they run.
func (*server) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (s *server) Collect(metrics chan<- prometheus.Metric) {
	add := func(name, help string, value float64, labels prometheus.Labels) {
		kind := prometheus.GaugeValue
		if strings.HasSuffix(name, "_total") {
			kind = prometheus.CounterValue
		}
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc("pipec_"+name, help, nil, labels), kind, value)
	}
	status := s.graph.Status()
	add("build_info", "The spec's name, and the hash of its program.", 1, prometheus.Labels{"name": s.Name, "hash": s.Version})
	add("memory_bytes", "What counts against limits.memory.", float64(status.MemoryBytes), nil)
	for _, c := range status.Components {
		labels := prometheus.Labels{"component": c.Name}
		for _, each := range everyComponent {
			add(each.name, each.help, each.read(c), labels)
		}
		for _, rule := range c.Rules {
			add("rule_matches_total", "Records that a routing rule took.", float64(rule.Matches),
				prometheus.Labels{"component": c.Name, "rule": rule.Rule, "source_type": rule.SourceType})
		}
		for _, rule := range c.Rules {
			if rule.Discards {
				add("rule_discarded_files_total", "Files and objects that a routing rule discarded unread.", float64(rule.Files),
					prometheus.Labels{"component": c.Name, "rule": rule.Rule})
			}
		}
		for _, cost := range c.SourceTypes {
			labels := prometheus.Labels{"component": c.Name, "source_type": cost.SourceType}
			if cost.ReceivedBytes > 0 {
				add("source_type_received_bytes_total", "The size of the records that a source read.", float64(cost.ReceivedBytes), labels)
			}
			if cost.SentBytes > 0 {
				add("source_type_sent_bytes_total", "The size as JSON of the events that a sink delivered.", float64(cost.SentBytes), labels)
			}
		}
		for name, count := range c.Counters {
			name, at, _ := strings.Cut(name, "@")
			if name == telemetry.SigmaMatches {
				level, rule, _ := strings.Cut(at, ":")
				add(name+"_total", "Events that a Sigma rule matched.", float64(count), prometheus.Labels{"component": c.Name, "rule": rule, "level": level})
				continue
			}
			add(name+"_total", "Counts "+strings.ReplaceAll(name, "_", " ")+".", float64(count), prometheus.Labels{"component": c.Name, "at": at})
		}
		for name, figure := range c.Gauges {
			add(name, "The present "+strings.ReplaceAll(name, "_", " ")+".", float64(figure), labels)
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
