package main

import "fmt"

const sigmaFile = "rules.yml"

// sigma runs rules of which only the first ever matches.
func sigma(count int) workload {
	return workload{
		name: fmt.Sprint(count, " Sigma rules"), floor: copyWorkload, want: severe,
		steps: fmt.Sprintf("{sigma: [%q]},", sigmaFile), sigmaRules: count,
	}
}

// sigmaRules gives the text of a rule file.
func sigmaRules(count int) string {
	const severeAlert = `title: Severe alert
logsource: {product: suricata}
detection:
  selection: {event_type: alert, alert.severity|lte: 2}
  condition: selection
`
	const indicator = `---
title: Indicator %[1]d
logsource: {product: suricata}
detection:
  selection_web: {http.url|contains: '/drop%[1]d/', http.http_method: POST}
  selection_name: {dns.rrname|endswith: '.bad%[1]d.test'}
  selection_user: {kv|contains|all: ['user=', 'tool%[1]d.exe']}
  filter: {src_ip|cidr: 192.0.2.0/24}
  condition: 1 of selection_* and not filter
`
	return severeAlert + repeated(count-1, indicator)
}
