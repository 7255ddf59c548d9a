// Run it with HEC_TOKEN set, and then:
// curl -H "Authorization: Splunk $HEC_TOKEN" -d '{"event":{"severity":"high"}}' localhost:8088/services/collector
sources: logs: {driver: "splunk_hec", listen: {env: "LISTEN", default: ":8088"}, tokens: [{secret: "HEC_TOKEN"}], source_type: "app"}
